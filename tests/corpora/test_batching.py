import itertools

from sumbook.corpora.batching import in_length_order, shuffled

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


def test_the_seed_fixes_the_order():
    assert epochs(seed=1) == epochs(seed=1) != epochs(seed=2)


def test_a_pool_is_sorted_by_length_and_its_batches_are_shuffled():
    lengths = [[LENGTHS[row] for row in batch] for batch in epochs(seed=1, pool=6)[0]]
    assert list(itertools.chain(*sorted(lengths))) == list(range(23))
    assert lengths != sorted(lengths)
