"""Which rows go into which batch."""

import itertools
import math
from collections.abc import Iterator, Sequence, Sized

import numpy as np
from numpy.typing import ArrayLike


def lengths_of(examples: Sequence[Sized]) -> ArrayLike:
    """Examples that stay on disk know their `lengths`, and need not be read."""
    return examples.lengths if hasattr(examples, "lengths") else [len(e) for e in examples]


def in_length_order(lengths: Sequence[int], size: int) -> list[list[int]]:
    """Every row once, in batches of neighbours by length, so that little is padding."""
    order = np.argsort(lengths, kind="stable").tolist()
    return [order[start : start + size] for start in range(0, len(order), size)]


def shuffled(lengths: ArrayLike, size: int, pool: int, seed: int) -> Iterator[list[int]]:
    """Endless training batches. Each epoch shuffles the rows, sorts each run of `pool` batches by
    length, and shuffles the batches. An epoch's order depends on the seed and its number alone."""
    length = np.asarray(lengths)
    for epoch in itertools.count():
        random = np.random.default_rng([seed, epoch])
        order = random.permutation(len(length))
        for start in range(0, len(order), size * pool):
            run = order[start : start + size * pool]
            run[:] = run[length[run].argsort(kind="stable")]
        for start in size * random.permutation(math.ceil(len(order) / size)):
            yield order[start : start + size].tolist()
