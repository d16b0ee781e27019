import io
import math

import numpy as np
import pytest

from sumbook.scoring.effects import Seeds, difference
from sumbook.scoring.statistics import Measure, estimate


def compare(first, second):
    return difference(Seeds([first]), Seeds([second]))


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
    found = estimate(Measure("ratio", rows))
    assert (found.low, found.high) == pytest.approx((draws[24], draws[975]))


def test_intervals_over_rows_cover_the_truth_95_times_in_100():
    rng = np.random.default_rng(0)
    trials = [estimate(Measure("mean", rng.beta(1, 3, 200))) for _ in range(600)]
    assert 0.925 < np.mean([found.low <= 25 <= found.high for found in trials]) < 0.975


def test_pairing_finds_a_gap_that_overlapping_intervals_hide():
    rng = np.random.default_rng(0)
    rows = rng.uniform(0.1, 0.9, 200)
    better = Measure("mean", rows + rng.normal(0.01, 0.01, 200))
    worse = Measure("mean", rows)
    assert estimate(better).low < estimate(worse).score
    assert compare(better, worse).low > 0
    assert compare(worse, better).high == -compare(better, worse).low


def test_a_run_does_not_differ_from_itself():
    run = Measure("mean", np.linspace(0, 1, 50))
    found = compare(run, run)
    assert (found.score, found.low, found.high, found.p) == (0, 0, 0, 1)


def test_evidence_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="cannot make a 'ratio'"):
        Measure("ratio", np.ones(5))


def test_topics_are_drawn_whole():
    rng = np.random.default_rng(0)
    topics = np.repeat(np.arange(40), rng.integers(1, 9, 40))
    rows = rng.random(40)[topics] / 2 + rng.random(len(topics)) / 9
    random = np.random.RandomState(2015)
    drawn = ([rows[topics == n] for n in random.randint(40, size=40)] for _ in range(1000))
    draws = sorted(100 * np.concatenate(parts).mean() for parts in drawn)
    found = estimate(Measure("mean", rows, topics))
    assert (found.low, found.high) == pytest.approx((draws[24], draws[975]))


@pytest.mark.parametrize("kind", ["mean", "ratio", "loss", "perplexity", "bleu"])
def test_a_row_s_influence_is_what_leaving_it_out_changes(kind):
    rng = np.random.default_rng(0)
    if kind == "bleu":
        totals = rng.integers(8, 12, (400, 1)) - np.arange(4)
        rows = np.c_[totals[:, 0], rng.integers(9, 14, 400), rng.binomial(totals, 0.4), totals]
    else:
        rows = rng.uniform(1, 2, (400, 1 if kind == "mean" else 2))
    whole = Measure(kind, rows)
    without = [whole.value - Measure(kind, np.delete(rows, i, axis=0)).value for i in range(20)]
    assert whole.influence[:20] == pytest.approx(without, abs=0.03 * np.std(without))
