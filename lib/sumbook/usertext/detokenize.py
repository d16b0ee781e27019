"""From a model's tokens back to text that a person can read.

Tokens are in lower case, and may have masked digits and escapes. A token that the source holds
gets back the spelling that it has there. book/_static/try/detokenize.js is this file's twin.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from sumbook.text.scripts import UNSPACED
from sumbook.text.tokenize import ENDS_IN_STOP, ESCAPES, STOPS, Piece, pieces
from sumbook.usertext.english import DANGLING, LISTS, OPENERS, stem
from sumbook.usertext.numbers import Placed, with_whole_numbers

CAPITALS = {word.lower(): word for word in LISTS["capitals"]}
UNESCAPED = {escape: bracket for bracket, escape in ESCAPES.items()}
UNESCAPED |= {"``": '"', "''": '"', "`": "'", "--": "—"}
PAIRS = {"``": "''", "`": "'", "(": ")", "[": "]", "{": "}"}
PAIRS |= {"-lrb-": "-rrb-", "-lsb-": "-rsb-", "-lcb-": "-rcb-"}
TAKES_NOT = re.compile(r"do|does|did|is|are|was|were|has|have|had|wo|ca|ai|\w+ould|must|need")
CLINGS = re.compile(r"[,.;:!?%)\]}]|\.\.\.+|''?|'(?:s|re|ve|ll|d|m)|n't|-r[rsc]b-")  # to its left
SET_CLOSE = re.compile(rf"{UNSPACED}|[\u3001-\u303f]")  # Chinese and its like, with their stops
BEFORE_SENTENCE = {*STOPS, "''", ":", "-", "--"}
JOINS = {",", ";", ":", "-", "--"}  # neither end of a headline is a place for these


class Word(NamedTuple):
    text: str
    space: bool  # whether a space comes before it
    copied: bool  # whether the source has it


def spellings(text: str, any_script: bool = True) -> list[Piece]:
    """The tokens that `read_source` finds in a text, as they are spelt there."""
    found: list[Piece] = []
    for paragraph in text.split("\n"):
        found += (more := pieces(paragraph, any_script))
        if more and ENDS_IN_STOP.fullmatch(more[-1].text.lower()):
            found.append(Piece(".", True))  # as `sentences` adds
    return found


def places_of(
    summary: list[str], source: list[str], attention: Sequence[Sequence[float]]
) -> list[int | None]:
    """Where the source has each token. Of several places, as of two numbers with one mask, it is
    the one with the same neighbours, and failing that the one with the most attention."""
    ours, theirs = (["", *map(stem, words), ""] for words in (summary, source))

    def fit(t: int, j: int) -> tuple[int, float]:
        return sum(ours[t + side] == theirs[j + side] != "" for side in (0, 2)), attention[t][j]

    choices = ([j for j, word in enumerate(source) if word == token] for token in summary)
    return [max(each, key=partial(fit, t), default=None) for t, each in enumerate(choices)]


def detokenize(
    summary: Sequence[str], places: Sequence[int | None], source: Sequence[Piece]
) -> list[Word]:
    """`places` has each token's position in the source, or None if the source lacks it."""
    words: list[Word] = []
    before, place_before, opens_sentence = "", None, True
    capitals = _in_capitals(source)
    placed, source = with_whole_numbers(list(zip(summary, places)), source)
    for token, place in _without_loose_ends(_without_stray_marks(placed), source):
        if token == "n't" and not TAKES_NOT.fullmatch(before):
            token, place = "not", None
        text = CAPITALS.get(token, token) if place is None else source[place].text
        if token in OPENERS and text.istitle() and _opens_sentence(source, place):
            text = token
        text = UNESCAPED.get(token, text).replace("\\/", "/").replace("&amp;", "&")
        if opens_sentence and text.islower() and text[0].isalpha():  # but iPhone stays as it is
            text = text[0].upper() + text[1:]

        touches = place is not None and place - 1 == place_before and source[place].touching
        unspaced = SET_CLOSE.match(before) and SET_CLOSE.match(token)
        close = touches or CLINGS.fullmatch(token) or before in PAIRS or unspaced
        space = bool(words) and not close
        words.append(Word(text.upper() if capitals else text, space, place is not None))
        opens_sentence = token in STOPS or (opens_sentence and token in PAIRS)
        before, place_before = token, place
    return words


def as_text(words: Sequence[Word]) -> str:
    return "".join(f" {word.text}" if word.space else word.text for word in words)


def _in_capitals(source: Sequence[Piece]) -> bool:
    """Such a text does not show which of its words are names, so its summary is in capitals too."""
    cased = [piece.text for piece in source if piece.text.lower() != piece.text.upper()]
    upper = sum(text == text.upper() for text in cased)
    return upper > 3 * (len(cased) - upper) + 1


def _opens_sentence(source: Sequence[Piece], place: int | None) -> bool:
    return place is not None and (place == 0 or source[place - 1].text in BEFORE_SENTENCE)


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
