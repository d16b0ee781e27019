"""What systems and corpora spell in different ways: digits, the unknown word and subwords."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sumbook.scoring.marks import joined, require_one_answer

UNKNOWN = re.compile(r"<unk>|\[unk\]|\bunk\b", re.IGNORECASE)
DIGIT = re.compile(r"\d")
MASKED_NUMBER = re.compile(  # not C#, #1, #metoo or a heading in Markdown
    r"(?!^#+ [A-Z*])(?<![\w#])#+(?:st|nd|rd|th|s)?(?![\w#])|\w##", re.MULTILINE
)


@dataclass(frozen=True)
class Spelling:
    """The one spelling in which several systems are scored."""

    masked: bool = False  # whether digits become #, in the references too
    unknown: str | None = None  # the references' unknown word, if a system has another

    def of(self, summaries: Sequence[str]) -> list[str]:
        """Their digits are left, since a protocol first cuts a text and removes its marks."""
        require_one_answer(summaries)
        texts = joined(summaries)
        return [UNKNOWN.sub(self.unknown, text) for text in texts] if self.unknown else texts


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
