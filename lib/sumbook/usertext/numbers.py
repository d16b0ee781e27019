"""A number is one thing: a summary has all of it, as the source spells it, or none of it.

To a model, "-0.3 percent" is three tokens, and it may write any of them. The twin of this file is
book/_static/try/numbers.js.
"""

import re
import unicodedata
from collections.abc import Sequence

from sumbook.text.tokenize import STOPS, Piece
from sumbook.usertext.english import DANGLING, any_of

Placed = tuple[str, int | None]  # a token, and its position in the source

CURRENCY = re.compile(r"[a-z]{0,2}[$¢-¥\u20a0-\u20bf]", re.IGNORECASE)
UNIT = re.compile(rf"%|(?:{any_of('scales')}|{any_of('units')})s?")
_NAMED = f"{any_of('numbers')}|{any_of('ordinals')}|{UNIT.pattern}"
NUMERIC = re.compile(rf"[\d#%]|{CURRENCY.pattern}|\b(?:{_NAMED})\b")  # in a token

_CODE = "(?-i:USD|EUR|GBP|JPY|CNY|RMB|CHF|AUD|CAD|INR|Rs)"
_SIGN = r"(?:(?<![\w%)])[-+±]|\b(?:minus|negative)\ )"
_SCALE = rf"{any_of('scales')}\b"
_PART = r"(?:half|(?:third|quarter|fifth|tenth)s?)\b"
_DIGITS = r"(?:\d{1,3}(?:\ \d{3}(?!\d))+|\.?\d)(?:\w|[-.,:/'⁄](?=\d)|\^-?)*(?:\ \d+[/⁄]\d+)?"
_WORDS = rf"""\b(?:{any_of("numbers")}\b (?:[-\ ]{any_of("numbers")}\b)?
    | (?:half\ a|a\ quarter\ of\ a|a|(?:tens|hundreds)\ of)\ {any_of("scales")}s?\b)"""
_AMOUNT = rf"""{_SIGN}? (?:(?:{CURRENCY.pattern}|\b{_CODE}\.?)\ ?-?)? (?:{_DIGITS}|{_WORDS})
    (?: (?:\ and\ (?:a|one|two|three))? [-\ ]{_PART} (?:\ of\ a)? )?
    (?: \ {_SCALE} (?: (?:\ and)?\ {_WORDS} )? )*"""
_UNIT = rf"""(?: \ ?% | \ ?[€¢](?!\ ?\d)
    | \ (?:per\ cent|(?:percentage\ |basis\ )?point|{_CODE}|{any_of("units")})s?\b )"""
NUMBER = re.compile(
    rf"""
      \b (?:between\ {_AMOUNT}{_UNIT}?\ and | from\ {_AMOUNT}{_UNIT}?\ to) \ {_AMOUNT}{_UNIT}?
    | \b (?:{_WORDS}|(?<![-.,])\d) \ in\ (?:every\ )? (?:{_WORDS}|100?(?![\w.,]\d|\w))
    | {_AMOUNT} (?:\ ?%|\ percent) \ ?(?:-|to|or)\ ? {_AMOUNT} (?:\ ?%|\ percent)
    | {_AMOUNT} (?: \ ?(?:-|to|or|out\ of)\ ? {_AMOUNT} )? {_UNIT}?
    """,
    re.VERBOSE | re.IGNORECASE,
)

# The tokenizer's normalizing would join these to the digit before, and make 102 of 10².
POWER = re.compile(r"(?<=\d)(?=[²³¹⁰-⁻])")
BESIDE = re.compile(r"(?<=\d)(?=[¼-¾₀-₉⅐-⅟])")
FRACTION = re.compile(r" ?(\d+⁄\d+)")
FRACTIONS = {unicodedata.normalize("NFKC", sign): sign for sign in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}


def set_apart(text: str) -> str:
    return BESIDE.sub(" ", POWER.sub("^", text))


def with_whole_numbers(
    summary: Sequence[Placed], source: Sequence[Piece]
) -> tuple[list[Placed], list[Piece]]:
    """The summary and the source, in both of which each number has become one token."""
    groups = _groups(source)
    group_of = {place: index for index, group in enumerate(groups) for place in group}
    merged = [_as_one([source[place] for place in group]) for group in groups]
    kept: list[Placed] = []
    written: list[int] = []  # the numbers of this sentence
    parts: list[str] = []  # of the last token kept, if it is a number
    for token, place in summary:
        index = None if place is None else group_of[place]
        spelt = token if place is None else source[place].text
        if CURRENCY.fullmatch(spelt) or (token in parts and token not in DANGLING):
            continue  # these come with their number
        if index is None or not NUMERIC.search(token):
            alone = index is None or len(groups[index]) == 1
            if alone or token.isalpha():
                kept.append((token, index if alone else None))
                written, parts = [] if token in STOPS else written, []
            continue
        if parts and index != written[-1] + 1 and (UNIT.fullmatch(token) or token == token.upper()):
            continue  # it would read as more of the number before it
        parts = [source[place].text.lower() for place in groups[index]]
        while kept and kept[-1][0] in parts and kept[-1][1] not in written:
            kept.pop()  # "between", or the "to" of a range
        if index not in written:
            kept.append((merged[index].text.lower(), index))
            written.append(index)
    return kept, merged


def _groups(source: Sequence[Piece]) -> list[list[int]]:
    """The source's positions, with those of one number together."""
    text, starts = "", []
    for piece in source:
        starts.append(len(text) + (not piece.touching))
        text += _spaced(piece)
    inside = {at for found in NUMBER.finditer(text) for at in range(found.start() + 1, found.end())}
    groups: list[list[int]] = []
    for place, start in enumerate(starts):
        if start not in inside:
            groups.append([])
        groups[-1].append(place)
    return groups


def _as_one(pieces: list[Piece]) -> Piece:
    text = "".join(map(_spaced, pieces)).lstrip(" ")
    return Piece(FRACTION.sub(lambda f: FRACTIONS.get(f[1], f[0]), text), pieces[0].touching)


def _spaced(piece: Piece) -> str:
    return piece.text if piece.touching else f" {piece.text}"
