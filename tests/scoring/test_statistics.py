import io
import math

import numpy as np
import pytest
from scipy import stats

from sumbook.scoring.statistics import Measure, bootstrap, compare, estimate

TRUTH = 100


def constant(*values):
    """One run for each value, with no variation between rows."""
    return [Measure("average", np.full(10, value)) for value in values]


def simulate(rng, seeds, seed_spread, rows=100):
    """Two copies of one system, each trained `seeds` times, on one freshly drawn test set.

    The test set's own standard error is 1.
    """
    difficulty = rng.normal(0, 8, rows)

    def run():
        luck = rng.normal(0, seed_spread) + rng.normal(0, 6, rows)
        return Measure("average", TRUTH + difficulty + luck)

    return [run() for _ in range(seeds)], [run() for _ in range(seeds)]


@pytest.mark.parametrize(
    ("kind", "rows", "expected"),
    [
        ("mean", np.array([1, 0, 1, 1] * 200, np.uint8), 75),
        ("average", [3, 4], 3.5),
        ("ratio", [[1, 1], [0, 3]], 25),
        ("ratio", [[0, 0]], 0),
        ("perplexity", [[math.log(2), 1], [2 * math.log(16), 2]], 8),
        ("bleu", [[4, 5, 4, 3, 2, 1, 4, 3, 2, 1]], 100 * math.exp(1 - 5 / 4)),
    ],
)
def test_values_worked_by_hand(kind, rows, expected):
    assert Measure(kind, rows).value == pytest.approx(expected)


def test_storage_changes_nothing():
    rows = np.random.default_rng(0).random((500, 2), dtype=np.float32)
    np.save(file := io.BytesIO(), rows)
    file.seek(0)
    copies = [rows, np.load(file), np.array(rows.tolist()), np.asfortranarray(rows)]
    assert len({Measure("perplexity", copy).value for copy in copies}) == 1


def test_the_resamples_are_those_behind_published_intervals():
    """Written out slowly. A change here needs a new METHOD_VERSION."""
    rows = np.random.default_rng(0).integers(1, 9, (40, 2))
    random = np.random.RandomState(2015)
    sums = [rows[random.randint(40, size=40)].sum(axis=0) for _ in range(1000)]
    draws = sorted(100 * part / whole for part, whole in sums)
    found = estimate([Measure("ratio", rows)])
    assert (found.low, found.high) == pytest.approx((draws[24], draws[975]))


def test_intervals_over_rows_cover_the_truth_95_times_in_100():
    rng = np.random.default_rng(0)
    trials = [estimate([Measure("mean", rng.beta(1, 3, 200))]) for _ in range(600)]
    assert 0.925 < np.mean([found.low <= 25 <= found.high for found in trials]) < 0.975


@pytest.mark.parametrize(("seeds", "spread"), [(1, 0), (2, 1), (2, 10), (3, 1), (3, 10)])
def test_coverage_and_false_alarms_across_seeds(seeds, spread):
    rng = np.random.default_rng(1)
    covered, alarms = [], []
    for _ in range(200):
        first, second = simulate(rng, seeds, spread)
        found = estimate(first)
        covered.append(found.low <= TRUTH <= found.high)
        difference = compare(first, second)
        alarms.append(difference.p < 0.05)
        assert alarms[-1] == (not difference.low <= 0 <= difference.high)
    assert np.mean(covered) > 0.91
    assert np.mean(alarms) < 0.09


def test_seeds_alone_give_students_and_welchs_intervals():
    first, second = [30.0, 31.0, 33.0], [25.0, 25.5, 27.0, 29.0]
    found = estimate(constant(*first))
    student = stats.ttest_1samp(first, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(student, abs=0.01)
    gap = compare(constant(*first), constant(*second))
    welch = stats.ttest_ind(first, second, equal_var=False)
    assert (gap.low, gap.high) == pytest.approx(welch.confidence_interval(), abs=0.01)
    assert gap.p == pytest.approx(welch.pvalue, abs=0.003)


def test_pairing_finds_a_gap_that_overlapping_intervals_hide():
    rng = np.random.default_rng(0)
    rows = rng.uniform(0.1, 0.9, 200)
    better = [Measure("mean", rows + rng.normal(0.01, 0.01, 200))]
    worse = [Measure("mean", rows)]
    assert estimate(better).low < estimate(worse).score
    assert compare(better, worse).low > 0
    assert compare(worse, better).high == -compare(better, worse).low


def test_a_run_does_not_differ_from_itself():
    run = [Measure("mean", np.linspace(0, 1, 50))]
    found = compare(run, run)
    assert (found.score, found.low, found.high, found.p) == (0, 0, 0, 1)


def test_an_interval_stays_on_the_scale():
    found = estimate([Measure("mean", np.full(10, share)) for share in (0.3, 0.7)])
    assert (found.low, found.high) == (0, 100)


def test_any_function_of_several_systems():
    rows = np.arange(1.0, 51)
    terms = [[Measure("average", factor * rows)] for factor in (7, 3, 2)]
    found = bootstrap(terms, lambda a, b, c: (a - b) / c)
    assert (found.score, found.low, found.high) == pytest.approx((2, 2, 2))


def test_evidence_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="cannot make a 'ratio'"):
        Measure("ratio", np.ones(5))
    with pytest.raises(ValueError, match="same rows"):
        compare(constant(1), [Measure("average", np.ones(3))])
    with pytest.raises(ValueError, match="same thing"):
        estimate([*constant(1), Measure("mean", np.ones(10))])
