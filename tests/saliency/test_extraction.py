import numpy as np

from sumbook.saliency.extraction import extract, share_of


def test_it_equals_sorting_each_review_with_the_earlier_of_a_tie_first():
    random = np.random.default_rng(0)
    sizes, m = random.integers(1, 40, 100), random.integers(1, 12, 100)
    scores = random.integers(-2, 3, sizes.sum()).astype(float)
    expected = []
    for own, count in zip(np.split(scores, np.cumsum(sizes)[:-1]), m):
        best = sorted((-score, place) for place, score in enumerate(own))[:count]
        expected += [place in {p for _, p in best} for place in range(len(own))]
    assert extract(scores, sizes, m).tolist() == expected


def test_a_share_rounds_halves_up_and_keeps_at_least_one():
    assert share_of(np.array([1, 5, 6, 10, 12]), 25).tolist() == [1, 1, 2, 3, 3]
