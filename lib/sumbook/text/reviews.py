"""A review's sentences and words, as in Denil et al. (2014), Section 5.1.

Both are found as spans of the raw text, so that they can be shown as their writer typed them.
"""

import re
import sys
import unicodedata
from functools import cache
from typing import Any

from sumbook.text.tokenize import ABBREVIATIONS

Span = tuple[int, int]  # text[start:end]

NUMBER, SYMBOL = "<number>", "<symbol>"

# Tags are known by name, so that "<sigh>" stays part of the review.
ATTRIBUTES = r"""(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s<>"']+))*\s*/?"""
BREAK = re.compile(
    rf"</?(?:br|p|div|hr|li|ul|ol|h[1-6]){ATTRIBUTES}>|\n[^\S\n]*\n|\u2029", re.IGNORECASE
)
LETTER = r"(?:[^\W\d_]|[\u0300-\u036f])"  # the second kind is an accent stored apart
TOKEN = re.compile(
    rf"""
      (?P<word> n['’]t\b | {LETTER}+?(?=n['’]t\b) | {LETTER}+ | ['’](?:s|re|ve|ll|d|m)\b | [.?!] )
    | (?P<number> \d+(?:[.,:]\d+)* )
    | (?P<tag> </?(?:a|b|i|u|em|strong|span){ATTRIBUTES}> )
    | (?P<symbol> &\#?\w{{2,8}}; | [^\w\s.?!<&]+ | \S )
    """,
    re.VERBOSE | re.IGNORECASE,
)


@cache
def _splitter() -> Any:
    """NLTK's Punkt. A list of abbreviations stands in for its English model, a download."""
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer  # slow to import

    parameters = PunktParameters()
    parameters.abbrev_types = {*ABBREVIATIONS.split("|"), "e.g", "i.e", "u.s", "u.k", "a.k.a"}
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
        for start, end in _splitter().span_tokenize(paragraph):
            if start and not any(map(str.isalnum, paragraph[start:end])):
                spans[-1] = spans[-1][0], left + end  # the last "!" of "!!!" is no sentence
            else:
                spans.append((left + start, left + end))
    return spans


def words(sentence: str) -> list[tuple[str, Span]]:
    """Each token in lower case, and where it is. All numbers share one token, and so do all
    symbols but `.`, `?` and `!`."""
    return [
        (_token(found[0], found.lastgroup), found.span())
        for found in TOKEN.finditer(sentence)
        if found.lastgroup != "tag"
    ]


def _token(text: str, kind: str | None) -> str:
    if kind != "word":
        return NUMBER if kind == "number" else SYMBOL
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return sys.intern(text.lower())  # a corpus then holds each word once
