"""Which rows of a `Pool` go to which split, and in what order."""

import numpy as np

from sumbook.corpora.rows import SPLITS
from sumbook.errors import UserError

MOST_HELD_OUT = 2000


def without_repeats(rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return rows[np.sort(np.unique(keys, return_index=True)[1])]


def shuffled(rows: np.ndarray) -> np.ndarray:
    """The order depends on the seed and the text alone, not on the order in the files."""
    return rows[np.lexsort((rows["row"], rows["source"]))]


def hold_out(splits: dict[str, np.ndarray], names: list[str]) -> dict[str, np.ndarray]:
    """Make the named splits from `train`: a tenth of its texts each. Rows that share a text stay
    together, and so no text is both trained and tested on."""
    train = shuffled(splits["train"])
    starts = np.unique(train["source"], return_index=True)[1]
    if len(starts) <= len(names):
        raise UserError(
            f"Making {' and '.join(names)} splits needs at least {len(names) + 1} different texts, "
            f"and there are {len(starts)}. For a test set alone, add --split test."
        )
    size = min(max(len(starts) // 10, 1), MOST_HELD_OUT)
    parts = np.split(train, starts[size::size][: len(names)])
    made = splits | dict(zip([*reversed(names), "train"], parts))
    return {split: made[split] for split in SPLITS if split in made}


def overlaps(splits: dict[str, np.ndarray]) -> dict[tuple[str, str], int]:
    """How many rows of each split have a text that an earlier split has too."""
    names = list(splits)
    return {
        (later, earlier): int(np.isin(splits[later]["source"], splits[earlier]["source"]).sum())
        for position, later in enumerate(names)
        for earlier in names[:position]
    }
