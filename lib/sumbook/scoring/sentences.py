"""Where a summary's sentences end: at line breaks, or at the stops of plain prose."""

import regex

from sumbook.text.tokenize import ABBREVIATIONS, AMBIGUOUS

TOKENIZED = regex.compile(r"\s\.(?!\S)")
TOKENIZED_END = regex.compile(r"(?<=\s[.!?])\s")
PROSE_END = regex.compile(
    r"""[.!?…] ["'\p{Pe}\p{Pf}\p{Pi}]* \s+
    | [\p{Sentence_Terminal}--[.!?．]]+ [\p{Pe}\p{Pf}]* \s*  # 。 and its like need no space
    """,
    regex.VERBOSE | regex.V1,
)
ABBREVIATION = regex.compile(
    rf"(?<![\w'’])(?:\p{{LC}}|ph\.d|{ABBREVIATIONS})\.\s+(?!(?-i:The|He|She|It|They|We|But)\b)"
    rf"|\b(?:{AMBIGUOUS}|nos|fig|vol|pp|approx)\.\s+(?=[\d#])",
    regex.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    """The lines of a text or, if it has only one, the sentences of that line."""
    text = text.strip()
    if "\n" in text:
        return text.split("\n")
    if TOKENIZED.search(text):  # its tokenizer has already told stops from abbreviations
        return TOKENIZED_END.split(text)
    return prose_sentences(text)


def prose_sentences(text: str) -> list[str]:
    """The sentences of a line whose stops may also mark abbreviations."""
    abbreviations = {found.end() for found in ABBREVIATION.finditer(text)}
    has_capitals = text != text.lower()
    starts = [
        start
        for start in (found.end() for found in PROSE_END.finditer(text))
        if start < len(text)
        and start not in abbreviations
        and not (has_capitals and text[start].islower())
    ]
    return [text[start:end].strip() for start, end in zip([0, *starts], [*starts, None])]
