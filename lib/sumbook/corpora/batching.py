"""Which rows go into which batch."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np


def in_length_order(lengths: Sequence[int], size: int) -> list[list[int]]:
    """Every row once, in batches of neighbours by length, so that little is padding."""
    order = np.argsort(lengths, kind="stable").tolist()
    return [order[start : start + size] for start in range(0, len(order), size)]


def shuffled(lengths: Sequence[int], size: int, pool: int, seed: int) -> Iterator[list[int]]:
    """Endless training batches. Each epoch shuffles the rows, sorts each run of `pool` batches by
    length, and shuffles the batches. An epoch's order depends on the seed and its number alone."""
    length = np.asarray(lengths)
    for epoch in itertools.count():
        random = np.random.default_rng([seed, epoch])
        order = random.permutation(len(length))
        runs = (order[start : start + size * pool] for start in range(0, len(order), size * pool))
        batches = [
            run[rows] for run in runs for rows in in_length_order(length[run].tolist(), size)
        ]
        for index in random.permutation(len(batches)):
            yield batches[index].tolist()
