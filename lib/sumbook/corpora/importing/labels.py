"""From labels as people write them to 1 and 0."""

import re
from collections.abc import Mapping, Sequence

from sumbook.corpora.importing.columns import plain, shown
from sumbook.errors import UserError

POSITIVE = {"1", "pos", "positive", "true", "yes"}
NEGATIVE = {"0", "-1", "neg", "negative", "false", "no"}


def label_of(text: str) -> str:
    """One spelling for "Positive" and "positive", and for "1", "+1" and "1.0"."""
    number = re.fullmatch(r"[+-]?\d{1,6}([.,]\d+)?(e[+-]?\d+)?", text := plain(text))
    return f"{float(text.replace(',', '.')):g}" if number else text


def are_usual(labels: Mapping[str, str]) -> bool:
    return bool(labels) and labels.keys() <= POSITIVE | NEGATIVE


def meanings(
    labels: Mapping[str, str], positive: Sequence[str], negative: Sequence[str]
) -> dict[str, int]:
    """`labels` gives the place where each was first seen. One that is left out of the result
    is a label whose rows are not wanted."""
    found = ", ".join(map(shown, sorted(labels)[:12]))
    advice = (
        f"Found: {found}. Name the positive labels with --positive. All others are then negative, "
        "unless --negative names those too, and then the rest are dropped."
    )
    ones, zeros = set(map(label_of, positive)), set(map(label_of, negative))
    if missing := (ones | zeros) - labels.keys():
        raise UserError(f"No row has the label {min(missing)!r}. Found: {found}.")
    if both := ones & zeros:
        raise UserError(f"The label {min(both)!r} cannot be both positive and negative.")
    if ones or zeros:
        ones, zeros = ones or labels.keys() - zeros, zeros or labels.keys() - ones
        return dict.fromkeys(ones, 1) | dict.fromkeys(zeros, 0)
    for label, place in labels.items():
        if label not in POSITIVE | NEGATIVE:
            raise UserError(f"{place}: is the label {shown(label)} positive or negative? {advice}")
    if {"0", "-1"} <= labels.keys():
        raise UserError(f"{labels['0']}: beside -1, the label 0 may mean neutral. {advice}")
    return {label: int(label in POSITIVE) for label in labels}
