"""A review's sentences and words, as in Denil et al. (2014), Section 5.1.

Both are found as spans of the raw text, so that they can be shown as their writer typed them.
"""

import re
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

from sumbook.text.scripts import CLOSING_QUOTES, FULL_STOPS, MARK, NOTHING, UNSPACED
from sumbook.text.tokenize import ABBREVIATIONS

Span = tuple[int, int]  # text[start:end]

NUMBER, SYMBOL = "<number>", "<symbol>"
LONGEST_WORD = 1000  # characters: normalizing a longer run of marks would take too long

# Tags are known by name, so that "<sigh>" stays part of the review.
ATTRIBUTES = r"""(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s<>"']+))*\s*/?"""
STOP, CLOSER = f"[{FULL_STOPS}！？]", f"[{FULL_STOPS}{CLOSING_QUOTES}！？!?”）)]"
BREAK = re.compile(
    rf"""
      </?(?:br|p|div|hr|li|ul|ol|h[1-6]){ATTRIBUTES}> | \n[^\S\n]*\n | \u2029
    | (?: (?<={STOP}) | (?<={STOP}{CLOSER}) | (?<={UNSPACED}[!?]) ) (?!{CLOSER})  # beyond Punkt
    """,
    re.VERBOSE | re.IGNORECASE,
)
PUNKT_ABBREVIATIONS = {*ABBREVIATIONS.split("|"), "e.g", "i.e", "u.s", "u.k", "a.k.a"}
WINDOW = 20_000  # characters that Punkt gets at once: NLTK gives up on a text that takes too long


def _token_pattern(mark: str, unspaced: str) -> re.Pattern[str]:
    accent = r"(?-i:[\u0300-\u036f])"  # stored apart from its letter
    letter = rf"(?:(?!{unspaced})[^\W\d_]|{accent})"
    # No character may match in two ways, or a long word would take exponential time.
    more = rf"(?:{letter}|(?!{accent}){mark}){{,{LONGEST_WORD}}}"
    return re.compile(
        rf"""
          (?P<word> n['’]t\b | {letter}{more}?(?=n['’]t\b) | {letter}{more}
            | (?=[^\W\d]){unspaced}{mark}{{,30}} | ['’](?:s|re|ve|ll|d|m)\b | [.?!] )
        | (?P<number> \d+(?:[.,:]\d+)* )
        | (?P<tag> </?(?:a|b|i|u|em|strong|span){ATTRIBUTES}> )
        | (?P<symbol> &\#?\w{{2,8}}; | [^\w\s.?!<&]+ | \S )
        """,
        re.VERBOSE | re.IGNORECASE,
    )


TOKEN = _token_pattern(rf"(?:{MARK}|[\uff9e\uff9f])", UNSPACED)  # and half-width kana's marks
SPACED_TOKEN = _token_pattern(NOTHING, NOTHING)


@cache
def _splitter() -> Any:
    """NLTK's Punkt. A list of abbreviations stands in for its English model, a download."""
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer  # slow to import

    parameters = PunktParameters()
    parameters.abbrev_types = set(PUNKT_ABBREVIATIONS)
    return PunktSentenceTokenizer(parameters)


def sentence_spans(text: str) -> list[Span]:
    """Every sentence. A blank line or a tag such as <br /> ends one; a single line break does not.

    Only white space and those tags lie outside the spans.
    """
    edges = [0, *(edge for found in BREAK.finditer(text) for edge in found.span()), len(text)]
    spans: list[Span] = []
    for left, right in zip(edges[::2], edges[1::2]):
        paragraph = text[left:right].lstrip()
        left = right - len(paragraph)
        for start, end in _punkt_spans(paragraph):
            if start and not any(map(str.isalnum, paragraph[start:end])):
                spans[-1] = spans[-1][0], left + end  # the last "!" of "!!!" is no sentence
            else:
                spans.append((left + start, left + end))
    return spans


def _punkt_spans(paragraph: str) -> Iterator[Span]:
    """A window's last sentence may go on past it, so the next window starts with that sentence.
    One that fills a whole window is cut there."""
    left = 0
    while left < len(paragraph):
        window = paragraph[left : left + WINDOW]
        spans = [(left + start, left + end) for start, end in _splitter().span_tokenize(window)]
        left += WINDOW
        if left < len(paragraph) and len(spans) > 1:
            left, _ = spans.pop()
        yield from spans


def words(sentence: str, any_script: bool = True) -> list[tuple[str, Span]]:
    """Each token in lower case, and where it is. All numbers share one token, and so do all
    symbols but `.`, `?` and `!`. For `any_script`, see `tokenize`."""
    return [
        (_token(found[0], found.lastgroup), found.span())
        for found in (TOKEN if any_script else SPACED_TOKEN).finditer(sentence)
        if found.lastgroup != "tag"
    ]


def _token(text: str, kind: str | None) -> str:
    if kind != "word":
        return NUMBER if kind == "number" else SYMBOL
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return sys.intern(text.lower())  # a corpus then holds each word once
