"""The names that people give to splits, in files, folders and columns."""

import re
from collections.abc import Collection

from sumbook.errors import UserError

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training", "trn"), "train"),
    **dict.fromkeys(("valid", "val", "validation", "validate", "dev", "development"), "valid"),
    **dict.fromkeys(("test", "testing", "tst"), "test"),
    **dict.fromkeys(("eval", "evaluation"), "eval"),
    **dict.fromkeys(("heldout", "holdout"), "heldout"),
}
ONLY_ALONE = {"development", "evaluation"}  # course_evaluation.csv is not a split
# These mean "not for training". Each is the first of its splits that no other rows claim.
EITHER = {"eval": ("valid", "test"), "heldout": ("test", "valid")}
MEANINGS = ("train", "valid", "test", *EITHER)

_NAME = "|".join(sorted(SPLIT_NAMES, key=len, reverse=True))
WORD = re.compile(rf"({_NAME})({_NAME})?(?:sets?|data|dataset|split)?")  # test, testset, trainval


def words_of(name: str) -> list[str]:
    """NewsTest2014 has the words news and test, and held-out is one word."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(r"[^\W\d_]+", re.sub(r"(h[eo]ld)[ _-]out", r"\1out", name))


def split_called(name: str) -> str | None:
    """The split, if the name says nothing else: "Test", "dev set" or "train-01"."""
    match = WORD.fullmatch("".join(words_of(name)))
    return SPLIT_NAMES[match[1]] if match and not match[2] else None


def splits_in(name: str) -> set[str]:
    """Each split that a name mentions."""
    if split := split_called(name):
        return {split}
    matches = (WORD.fullmatch(word) for word in words_of(name) if word not in ONLY_ALONE)
    return {SPLIT_NAMES[word] for match in matches if match for word in match.groups() if word}


def settle(places: dict[str, str]) -> dict[str, str]:
    """The split that each meaning stands for. `places` says where each was first met."""
    settled = {meaning: meaning for meaning in places if meaning not in EITHER}
    for meaning in (meaning for meaning in EITHER if meaning in places):
        order: Collection[str] = EITHER[meaning] if "train" in places else ("test", "valid")
        if not (free := [split for split in order if split not in settled.values()]):
            raise UserError(
                f"{places[meaning]}: is {meaning!r} the validation or the test split? Other rows "
                "claim both. Rename it, or leave it out."
            )
        settled[meaning] = free[0]
    return settled
