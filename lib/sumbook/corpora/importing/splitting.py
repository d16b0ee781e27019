"""Which rows of a `Pool` go to which split, and in what order."""

from collections import Counter

import numpy as np

from sumbook.corpora.rows import SPLITS
from sumbook.errors import UserError

MOST_HELD_OUT = 2000


def without_repeats(rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return rows[np.sort(np.unique(keys, return_index=True)[1])]


def shuffled(rows: np.ndarray) -> np.ndarray:
    """The order depends on the seed and the text alone, not on the order in the files."""
    return rows[np.lexsort((rows["row"], rows["source"]))]


def can_hold_out(train: np.ndarray, names: list[str]) -> bool:
    """Whether each of the named splits can have a text, and leave one to train on."""
    return len(np.unique(train["source"])) > len(names)


def hold_out(splits: dict[str, np.ndarray], names: list[str]) -> dict[str, np.ndarray]:
    """Make the named splits from `train`: a tenth of its texts each. Rows that share a text stay
    together, and so no text is both trained and tested on."""
    train = shuffled(splits["train"])
    starts = np.unique(train["source"], return_index=True)[1]
    size = min(max(len(starts) // 10, 1), MOST_HELD_OUT)
    parts = np.split(train, starts[size::size][: len(names)])
    made = splits | dict(zip([*reversed(names), "train"], parts))
    return {split: made[split] for split in SPLITS if split in made}


def without_held_out(splits: dict[str, np.ndarray]) -> tuple[dict[str, np.ndarray], Counter[str]]:
    """Drop each row whose text is also in a later split, and count them by reason."""
    kept, dropped = dict(splits), Counter[str]()
    for earlier, later in (("train", "test"), ("train", "valid"), ("valid", "test")):
        if earlier in kept and later in kept:
            shared = np.isin(kept[earlier]["letters"], kept[later]["letters"])
            dropped[f"in {earlier} whose text is also in {later}"] = int(shared.sum())
            kept[earlier] = kept[earlier][~shared]
    if "train" in kept and not len(kept["train"]):
        raise UserError(
            "Every training row's text is also in the validation or test rows, so none is left to "
            "train on. Was one file given twice, or are these several folds of one corpus?"
        )
    return {split: rows for split, rows in kept.items() if len(rows)}, dropped
