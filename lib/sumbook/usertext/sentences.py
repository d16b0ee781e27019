"""An article's sentences as their writer typed them, and those that a summary drew on.

The model for articles often joins half of one sentence to half of another, which can make a fluent
falsehood. So a person gets the article's own sentences. The twin is book/_static/try/sentences.js.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sumbook.text.scripts import FULL_STOPS
from sumbook.text.tokenize import ABBREVIATIONS

_CLOSERS = r"""["'”’)\]」』]{0,3}"""
UP_TO_A_STOP = re.compile(rf"\S.*?(?:[.!?]{_CLOSERS}(?=\s)|[{FULL_STOPS}]{_CLOSERS}|$)")
FINISHED = re.compile(rf"[.!?{FULL_STOPS}](?:{_CLOSERS}| '')$")
HAS_STOP = re.compile(rf"\.{_CLOSERS}(?:[\s<]|$)|[{FULL_STOPS}]")  # a title may end in ? or !
ABBREVIATED = re.compile(rf"(?:\b(?:[a-z]|no|{ABBREVIATIONS})|\.)\.$", re.IGNORECASE)
OPENS_QUOTE = re.compile(r"""(?<![^\s(])["“‘'](?=[^\W\d]|(?<=["“])\S)""")
CLOSES_QUOTE = re.compile(r"""(?<=[^\s(])["”’'](?!\w)""")
CLOSING = {'"': '"', "'": "'", "“": "”", "‘": "’"}
REOPENING = {'"': '"', "”": "“"}  # a single quote may be an apostrophe
LEANS_BACK = re.compile(  # on the sentence before it
    r"(?:he|she|they|his|her|their|its|this|these|those|that|such|but|however|instead|and)\b"
    r"|it (?!(?:is|was) (?:not )?(?:\w+ ){1,2}(?:that|to|whether|if|how|why)\b)",
    re.IGNORECASE,
)
LONGEST = 1000  # characters: more is no sentence, but text without stops
LONGEST_QUOTE = 300


class Sentence(NamedTuple):
    text: str
    tokens: list[str]


def split(text: str) -> Iterator[str]:
    """A short quotation stays in one piece, with its speaker. So does any doubtful place: two
    sentences taken for one do no harm, and half of one does."""
    for paragraph in text.split("\n"):
        sentence = ""
        for part in UP_TO_A_STOP.findall(paragraph):
            if sentence and not _goes_on(sentence, part):
                yield sentence + (closing := _missing_quote(sentence))
                sentence, part = "", REOPENING.get(closing, "") + part
            sentence = f"{sentence} {part}" if sentence else part
        if sentence:
            yield sentence + _missing_quote(sentence)


def _goes_on(sentence: str, part: str) -> bool:
    in_quote = _missing_quote(sentence) and len(sentence) < LONGEST_QUOTE
    lower = (part[0] == "(" or part[0] != part[0].upper()) and sentence != sentence.lower()
    return len(sentence) <= LONGEST and bool(in_quote or lower or ABBREVIATED.search(sentence[-9:]))


def _missing_quote(sentence: str) -> str:
    opened = OPENS_QUOTE.findall(sentence)
    return CLOSING[opened[0]] if len(opened) > len(CLOSES_QUOTE.findall(sentence)) else ""


def quotable(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Without headings, captions and other scraps, unless there is nothing else."""
    short = [sentence for sentence in sentences if len(sentence.text) <= LONGEST]
    return [sentence for sentence in short if FINISHED.search(sentence.text)] or short


def drawn_on(written: Sequence[list[str]], article: Sequence[Sentence]) -> list[str]:
    """For each sentence that a model wrote, the article's that shares most bigrams with it, in the
    article's order. One that opens with "He", "But" or the like brings the one before it. The
    first is always there: it says who and what, which the model often takes as known."""
    bigrams, chosen = [set(pairwise(sentence.tokens)) for sentence in article], {0}
    for tokens in written:
        shared = [len(each.intersection(pairwise(tokens))) for each in bigrams]
        chosen.add(best := shared.index(max(shared)))
        if best and LEANS_BACK.match(article[best].text):
            chosen.add(best - 1)
    return [article[index].text for index in sorted(chosen)]
