from operator import sub, truediv

import numpy as np
import pytest
from scipy import stats

from sumbook.scoring.effects import Seeds, difference, effect, holm, mean_score
from sumbook.scoring.statistics import Measure

# Standard deviations of a row's ROUGE-1, as measured on the 1,951 Gigaword test rows: its
# difficulty, how it suits one system, and how it suits one seed. A tenth of the rows, with a tenth
# of each variance, has the same standard errors.
ROWS = 195
DIFFICULTY, BY_SYSTEM, BY_SEED = np.array([20, 2.1, 8.57]) * np.sqrt(ROWS / 1951)
SYSTEMS, MEASURED_LUCK = 14, 0.04


def constant(*values, **pairing):
    """A seed for each value, with no variation between rows."""
    return Seeds([Measure("average", np.full(10, value)) for value in values], **pairing)


def experiments(luck, seed, trials=200):
    """Pairs of systems with three seeds each, whose true scores are 25.5 and 25."""
    rng = np.random.default_rng(seed)
    for _ in range(trials):
        scores = rng.normal(0, BY_SEED, (SYSTEMS, 3, ROWS)) + rng.normal(0, luck, (SYSTEMS, 3, 1))
        scores += rng.normal(0, BY_SYSTEM, (SYSTEMS, 1, ROWS)) + rng.normal(25, DIFFICULTY, ROWS)
        scores[::2] += 0.5
        peers = [[Measure("average", rows) for rows in system] for system in scores]
        systems = [Seeds(runs, peers=peers) for runs in peers]
        yield from zip(systems[::2], systems[1::2])


@pytest.mark.parametrize("luck", [0, 0.2, 0.5])
def test_a_difference_s_interval_covers_the_truth_95_times_in_100(luck):
    found = [effect(pair, sub).interval for pair in experiments(luck, seed=1)]
    assert 0.93 <= np.mean([each.low <= 0.5 <= each.high for each in found]) <= 0.97


@pytest.mark.parametrize("luck", [0, 0.2, 0.5])
def test_so_it_does_at_one_seed_with_the_luck_of_others(luck):
    def first_seed(system):
        others = [runs for runs in system.peers if runs is not system.runs]
        return Seeds(system.runs[:1], peers=others)

    found = [difference(*map(first_seed, pair)) for pair in experiments(luck, seed=3, trials=150)]
    assert 0.93 <= np.mean([each.low <= 0.5 <= each.high for each in found]) <= 0.97


@pytest.mark.parametrize("luck", [0, 0.2])
def test_very_low_scores_get_intervals_that_fit_them_and_cover_the_truth(luck):
    """Runs like those of a brief trial, whose ROUGE-2 is 0.12 and 0.04, borrow from systems that
    score 10. The variance of a seed's luck is in proportion to its score."""
    rng = np.random.default_rng(4)

    def run(score):
        own = rng.gamma(score * 10 / luck**2, luck**2 / 10) if luck else score
        return Measure("mean", 0.2 * (rng.random(1951) < own / 20))

    found = []
    for _ in range(20):
        peers = [[run(10) for _ in range(3)] for _ in range(8)]
        found += [
            difference(*(Seeds([run(s)], peers=peers) for s in (0.12, 0.04))) for _ in range(30)
        ]
    assert 0.93 <= np.mean([each.low <= 0.08 <= each.high for each in found]) <= 0.99
    assert np.median([each.high - each.low for each in found]) < 0.25


def test_rows_that_come_in_topics_are_covered_only_by_topic():
    rng = np.random.default_rng(5)
    topics, covered = np.arange(500) // 10, []
    for _ in range(500):
        pair = [rng.normal(25, 4, 50)[topics] + rng.normal(0, 8, 500) for _ in range(2)]
        both = [
            difference(*(Seeds([Measure("average", r, t)]) for r in pair)) for t in (topics, None)
        ]
        covered.append([each.low <= 0 <= each.high for each in both])
    by_topic, by_row = np.mean(covered, axis=0)
    assert 0.93 <= by_topic <= 0.97 and by_row < 0.85


@pytest.mark.parametrize("seed", range(40))
def test_any_difference_mirrors_fits_its_scores_and_agrees_with_its_p(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(6, 200)

    def runs(count):
        level = rng.choice([0, 0.002, 0.02, 0.3, 0.99, 1])
        return [Measure("mean", 1.0 * (rng.random(rows) < level)) for _ in range(count)]

    peers = [runs(3) for _ in range(rng.integers(3))]
    a, b = (Seeds(runs(rng.integers(1, 4)), peers=peers) for _ in range(2))
    found, back = difference(a, b), difference(b, a)
    assert (back.low, back.high, back.p) == pytest.approx((-found.high, -found.low, found.p))
    assert -mean_score(b).high <= found.low <= found.score + 1e-9
    assert found.score - 1e-9 <= found.high <= mean_score(a).high
    assert (found.p < 0.05) == (not found.low <= 0 <= found.high)
    stored = Seeds([Measure("mean", run.rows * (1 - 2e-6)) for run in a.runs])
    assert vars(difference(a, stored)) == {"score": 0, "low": 0, "high": 0, "p": 1}


def test_one_row_shows_no_difference():
    first, second = (Seeds([Measure("mean", np.array([share]))]) for share in (0.9, 0.1))
    assert difference(first, second).p == 1


def test_three_seeds_usually_detect_half_a_point():
    found = [effect(pair, sub).interval for pair in experiments(MEASURED_LUCK, seed=2, trials=100)]
    assert np.mean([each.low > 0 for each in found]) >= 0.7


def test_seeds_alone_give_students_welchs_and_the_paired_intervals():
    first, second = [30.0, 31.0, 33.0], [25.0, 25.5, 29.0]
    found = mean_score(constant(*first))
    student = stats.ttest_1samp(first, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(student)
    tests = {
        None: stats.ttest_ind(first, second, equal_var=False),
        "the same": stats.ttest_rel(first, second),
    }
    for models, test in tests.items():
        gap = effect([constant(*first, models=models), constant(*second, models=models)], sub)
        assert (gap.interval.low, gap.interval.high) == pytest.approx(test.confidence_interval())
        assert gap.p() == pytest.approx(test.pvalue)


def test_pooled_seeds_give_the_equal_variance_test():
    first, second = [30.0, 31.0, 33.0], [25.0, 25.5, 27.0, 29.0]
    peers = [constant(*first).runs, constant(*second).runs]
    gap = effect([constant(*first, peers=peers), constant(*second, peers=peers)], sub)
    assert gap.p() == pytest.approx(stats.ttest_ind(first, second).pvalue)


def test_one_seed_borrows_its_luck_from_its_peers():
    peers = [constant(30, 31, 32).runs]
    assert effect([constant(20, peers=peers)], float).variance == pytest.approx(1)
    assert effect([constant(20)], float).variance == 0


def test_rows_alone_give_the_paired_test_and_agree_with_the_bootstrap():
    rng = np.random.default_rng(0)
    rows = rng.normal(25, 10, 500)
    first, second = (Measure("average", rows + rng.normal(shift, 3, 500)) for shift in (0.3, 0))
    gap = effect([Seeds([first]), Seeds([second])], sub)
    assert gap.p() == pytest.approx(stats.ttest_rel(first.rows[:, 0], second.rows[:, 0]).pvalue)
    resampled = np.quantile(first.resampled - second.resampled, 0.025)
    assert gap.interval.low == pytest.approx(resampled, abs=0.04)


def test_two_test_sets_are_not_paired():
    rng = np.random.default_rng(0)
    first, second = rng.normal(26, 10, 50), rng.normal(25, 5, 80)
    figures = [Seeds([Measure("average", rows)], test_set=len(rows)) for rows in (first, second)]
    welch = stats.ttest_ind(first, second, equal_var=False)
    assert effect(figures, sub).p() == pytest.approx(welch.pvalue)


def test_a_ratio_of_paired_seeds_ignores_what_they_share():
    slow, fast = constant(300, 900, 600, models="m"), constant(100, 300, 200, models="m")
    found = effect([slow, fast], truediv).interval
    assert (found.score, found.low, found.high) == pytest.approx((3, 3, 3), abs=1e-6)


@pytest.mark.parametrize("kind", ["mean", "ratio"])
def test_a_percentage_stays_between_0_and_100(kind):
    rows = {"mean": lambda share: [share] * 10, "ratio": lambda share: [[share, 1]] * 10}[kind]
    found = mean_score(Seeds([Measure(kind, np.array(rows(share))) for share in (0.3, 0.99)]))
    assert (found.low, found.high) == (0, 100)


def test_the_seeds_or_rows_that_are_needed_do_narrow_the_interval_so_far():
    def measured(seeds, rows):
        rng = np.random.default_rng(0)
        scores = rng.normal(0, 8, (300, seeds, rows)) + rng.normal(0, 2, (300, 1, rows))
        peers = [[Measure("average", each) for each in system] for system in scores]
        return effect([Seeds(runs, peers=peers) for runs in peers[:2]], sub)

    def reach(found):
        return found.interval.high - found.score

    now = measured(3, 1000)
    seeds, rows = now.needed(reach(now) * 0.7)
    assert reach(measured(round(3 * seeds), 1000)) == pytest.approx(reach(now) * 0.7, rel=0.15)
    assert reach(measured(3, round(1000 * rows))) == pytest.approx(reach(now) * 0.7, rel=0.15)
    assert now.needed(reach(now) / 10)[0] == np.inf


@pytest.mark.parametrize("reach", [5, 2, 0.5])
def test_from_two_seeds_the_seeds_needed_are_those_of_a_t_test_with_their_spread(reach):
    times = [3.1, 5.9]
    found = effect([Seeds([Measure("average", np.array([time])) for time in times])], float)
    deviation = np.std(times, ddof=1)
    enough = (n for n in range(2, 999) if stats.t.ppf(0.975, n - 1) * deviation / n**0.5 <= reach)
    assert np.ceil(2 * found.needed(reach)[0]) == next(enough)


def test_holm_s_correction_worked_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_the_interval_of_a_quantity_that_can_be_negative_is_not_cut_at_zero():
    rows = np.array([-5.0, 6.0, -2.0, 3.0])
    found = mean_score(Seeds([Measure("average", rows)]))
    expected = stats.ttest_1samp(rows, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected, rel=1e-4)
