"""From a model's tokens back to text that a person can read.

Tokens are in lower case, and may have masked digits and escapes. A token that the source holds
gets back the spelling that it has there. book/_static/try/detokenize.js is this file's twin.
"""

import itertools
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sumbook.text.scripts import UNSPACED
from sumbook.text.tokenize import ENDS_IN_STOP, ESCAPES, STOPS, Piece, pieces

_LISTS = tomllib.loads(Path(__file__).with_name("english.toml").read_text("utf-8"))
OPENERS = set(_LISTS["openers"].split())
DANGLING = set(_LISTS["dangling"].split())
FUNCTION_WORDS = set(_LISTS["function"].split())
CAPITALS = {word.lower(): word for word in _LISTS["capitals"].split()}
NUMBER = re.compile(rf"[\d#$£€¥%]|\b(?:{'|'.join(_LISTS['numbers'].split())})\b")
# Normalizing would join a fraction or a power to the digit before it, and make 102 of 10².
RAISED = re.compile(r"(?<=\d)(?=[²³¹¼-¾⁰-⁹₀-₉⅐-⅟])")

UNESCAPED = {escape: bracket for bracket, escape in ESCAPES.items()}
UNESCAPED |= {"``": '"', "''": '"', "`": "'", "--": "—"}
PAIRS = {"``": "''", "`": "'", "(": ")", "[": "]", "{": "}"}
PAIRS |= {"-lrb-": "-rrb-", "-lsb-": "-rsb-", "-lcb-": "-rcb-"}
CURRENCY = re.compile(r"[a-z]{0,2}[$£€¥]")
CLINGS = re.compile(r"[,.;:!?%)\]}]|\.\.\.+|''?|'(?:s|re|ve|ll|d|m)|n't|-r[rsc]b-")  # to its left
SET_CLOSE = re.compile(rf"{UNSPACED}|[\u3001-\u303f]")  # Chinese and its like, with their stops
BEFORE_SENTENCE = {*STOPS, "''", ":", "-", "--"}
JOINS = {",", ";", ":", "-", "--"}  # neither end of a headline is a place for these

Placed = tuple[str, int | None]  # a token, and its position in the source


class Word(NamedTuple):
    text: str
    space: bool  # whether a space comes before it
    copied: bool  # whether the source has it


def spellings(text: str, count: int, any_script: bool = True) -> list[Piece]:
    """The first `count` tokens that `read_source` finds in a text, as they are spelt there."""

    def each() -> Iterator[Piece]:
        for paragraph in text.split("\n"):
            last = Piece("", False)
            for last in pieces(paragraph, any_script):
                yield last
            if ENDS_IN_STOP.fullmatch(last.text.lower()):
                yield Piece(".", True)  # as `sentences` adds

    return list(itertools.islice(each(), count))


def detokenize(
    summary: Sequence[str], places: Sequence[int | None], source: Sequence[Piece]
) -> list[Word]:
    """`places` has each token's position in the source, or None if the source lacks it."""
    words: list[Word] = []
    before, place_before, opens_sentence = "", None, True
    placed = _with_own_currencies(list(zip(summary, places)), source)
    for token, place in _without_loose_ends(_without_stray_marks(placed), source):
        text = CAPITALS.get(token, token) if place is None else source[place].text
        if token in OPENERS and text.istitle() and _opens_sentence(source, place):
            text = token
        text = UNESCAPED.get(token, text).replace("\\/", "/").replace("&amp;", "&")
        if opens_sentence and text.islower() and text[0].isalpha():  # but iPhone stays as it is
            text = text[0].upper() + text[1:]

        touches = place is not None and place - 1 == place_before and source[place].touching
        clings = CLINGS.fullmatch(token) or before in PAIRS or CURRENCY.fullmatch(before)
        unspaced = SET_CLOSE.match(before) and SET_CLOSE.match(token)
        space = bool(words) and not (touches or clings or unspaced)
        words.append(Word(text, space, place is not None))
        opens_sentence = token in STOPS or (opens_sentence and token in PAIRS)
        before, place_before = token, place
    return words


def as_text(words: Sequence[Word]) -> str:
    return "".join(f" {word.text}" if word.space else word.text for word in words)


def _opens_sentence(source: Sequence[Piece], place: int | None) -> bool:
    return place is not None and (place == 0 or source[place - 1].text in BEFORE_SENTENCE)


def _with_own_currencies(summary: list[Placed], source: Sequence[Piece]) -> list[Placed]:
    """Each currency sign becomes the one that the next token has in the source, if it has any."""
    kept = []
    for (token, place), (_, amount) in itertools.pairwise([*summary, ("", None)]):
        if not CURRENCY.fullmatch(token):
            kept.append((token, place))
        elif amount and CURRENCY.fullmatch(sign := source[amount - 1].text.lower()):
            kept.append((sign, amount - 1))
    return kept


def _without_stray_marks(summary: list[Placed]) -> list[Placed]:
    """Without a quote or bracket that has no partner."""
    kept: list[Placed] = []
    opened: list[int] = []  # in `kept`
    for token, place in summary:
        possessive = token == "'" and bool(kept) and kept[-1][0].endswith("s")
        if token in PAIRS:
            opened.append(len(kept))
        elif opened and token == PAIRS[kept[opened[-1]][0]]:
            opened.pop()
        elif token in PAIRS.values() and not possessive:
            continue
        kept.append((token, place))
    return [placed for index, placed in enumerate(kept) if index not in opened]


def _without_loose_ends(summary: list[Placed], source: Sequence[Piece]) -> list[Placed]:
    """Without punctuation that hangs at either end, or last words that lead nowhere."""

    def dangles(token: str, place: int | None) -> bool:
        if place is None:
            return token in DANGLING
        after = source[place + 1].text if place + 1 < len(source) else "."
        return source[place].text in DANGLING and after not in STOPS and after not in JOINS

    kept = list(summary)
    while kept and (kept[0][0] in JOINS or CLINGS.fullmatch(kept[0][0])):
        kept.pop(0)
    while len(kept) > 1 and (kept[-1][0] in JOINS or dangles(*kept[-1])):
        kept.pop()
    return kept
