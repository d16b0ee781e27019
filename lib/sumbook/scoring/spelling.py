"""Two things that corpora spell in different ways: digits, and the unknown word."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

UNKNOWN = re.compile(r"<unk>|\[unk\]|\bunk\b", re.IGNORECASE)
DIGIT = re.compile(r"\d")
MASKED_NUMBER = re.compile(r"(?<![\w#])#+(?:st|nd|rd|th|s)?(?![\w#])|\w##")  # not C#, #1 or #metoo


def mask(text: str) -> str:
    """The text with `#` for each digit, as in Gigaword."""
    return DIGIT.sub("#", text)


def digits_disagree(*sides: Sequence[str]) -> bool:
    """Whether real digits would meet masked ones, when these lots of texts are compared."""
    real = [sum(1 for text in side if DIGIT.search(text)) for side in sides]
    masked = [sum(1 for text in side if MASKED_NUMBER.search(text)) for side in sides]
    # A system that masks lets a few digits through, and one that does not writes a few #.
    return any(real) and any(marks > 4 * digits for marks, digits in zip(masked, real))


def usual_unknown(texts: Iterable[str]) -> str | None:
    """How these texts most often spell the unknown word, if they have it."""
    spellings = Counter(found for text in texts for found in UNKNOWN.findall(text))
    return max(sorted(spellings), key=spellings.__getitem__, default=None)
