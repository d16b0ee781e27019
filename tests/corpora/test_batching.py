import itertools

import numpy as np
import pytest

from sumbook.training.batching import in_length_order, shuffled

LENGTHS = [(7 * row) % 23 for row in range(23)]


def epochs(seed, pool=2):
    batches = shuffled(LENGTHS, 4, pool, seed)
    return [list(itertools.islice(batches, 6)) for _ in range(2)]


def test_neighbours_by_length_share_a_batch():
    assert in_length_order([5, 1, 9, 1, 3], 2) == [[1, 3], [4, 0], [2]]


def test_each_epoch_has_every_row_once_in_a_new_order():
    first, second = epochs(seed=1)
    for epoch in (first, second):
        assert sorted(itertools.chain(*epoch)) == list(range(23))
    assert first != second


@pytest.mark.parametrize(("size", "pool"), [(1, 1), (4, 2), (5, 100), (30, 2)])
def test_the_order_is_that_of_the_plain_method(size, pool):
    """Published weights depend on it."""
    lengths, expected = [row % 3 for row in LENGTHS], []
    for epoch in range(2):
        random = np.random.default_rng([7, epoch])
        order, batches = random.permutation(23).tolist(), []
        for start in range(0, 23, size * pool):
            run = sorted(order[start : start + size * pool], key=lengths.__getitem__)
            batches += [run[first : first + size] for first in range(0, len(run), size)]
        expected += [batches[index] for index in random.permutation(len(batches))]
    assert list(itertools.islice(shuffled(lengths, size, pool, 7), len(expected))) == expected


def test_the_seed_fixes_the_order():
    assert epochs(seed=1) == epochs(seed=1) != epochs(seed=2)


def test_a_pool_is_sorted_by_length_and_its_batches_are_shuffled():
    lengths = [[LENGTHS[row] for row in batch] for batch in epochs(seed=1, pool=6)[0]]
    assert list(itertools.chain(*sorted(lengths))) == list(range(23))
    assert lengths != sorted(lengths)
