"""Intervals over test rows and training seeds, for any smooth function of several systems' scores.

A score is uncertain because the test rows are a sample, and because training is random:

    variance = (variance over rows, of the seeds' mean) / rows + (variance of a seed's luck) / seeds

Two seeds also differ by chance on each row. That noise is in the first term already, so it is taken
out of the seeds' observed spread before the second is formed. The interval is Student's, with
Satterthwaite's degrees of freedom. Nothing is drawn at random. Where a test set has topics, they
take the place of rows.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from operator import sub
from typing import NamedTuple

import numpy as np

from sumbook.scoring.statistics import Difference, Interval, Measure, estimate

MOST_SEEDS = 1e6  # times the present number, past which no number is said to be enough
FEW_ROWS = 30  # with fewer, a bootstrap's interval is too narrow
ALIKE = 2  # see `_luck_beside_peers`
ROUNDING = 1e-5  # the share by which a row's value may move when it is stored


@dataclass(frozen=True, eq=False)
class Seeds:
    """One figure of one system: a measure for each of its seeds."""

    runs: Sequence[Measure]
    test_set: Hashable = None  # figures on one test set are paired row by row
    models: Hashable = None  # figures that name the same models are paired seed by seed
    peers: Sequence[Sequence[Measure]] = ()  # systems whose seeds are taken to vary as these do


class Spread(NamedTuple):
    """How much a figure varies from seed to seed."""

    observed: float  # its variance
    luck: float  # what is left of that without the noise of single rows
    freedom: int


@dataclass(frozen=True)
class Effect:
    score: float
    variance: float
    freedom: float
    from_seeds: float  # the part of the variance that more seeds would shrink
    from_luck: float  # the part that more rows would not

    @property
    def reach(self) -> float:
        """The `distance` from the score to either end of the 95% interval."""
        return _half_width(self.variance, self.freedom)

    @property
    def interval(self) -> Interval:
        reach = self.reach
        return Interval(self.score, self.score - reach, self.score + reach)

    def distance(self, one: float, other: float) -> float:
        """Between two values that the effect might have."""
        return abs(one - other)

    def p(self, value: float = 0) -> float:
        """Two-sided. It is under 0.05 exactly when the interval excludes `value`."""
        from scipy.special import stdtr

        if not self.variance:
            return float(self.score == value)
        deviations = self.distance(self.score, value) / math.sqrt(self.variance)
        return 2 * float(stdtr(self.freedom, -deviations))

    def needed(self, reach: float) -> tuple[float, float]:
        """How many times the seeds, or how many times the rows, would narrow the interval to
        ± `reach`. Either is infinite if no number would."""
        return self._seeds_needed(reach), self._rows_needed(reach)

    def _seeds_needed(self, reach: float) -> float:
        """More seeds also add degrees of freedom, which is most of their use when there are few."""
        from scipy.optimize import brentq

        shrinks = min(self.from_seeds, self.variance)

        def excess(times: float) -> float:
            variance = self.variance - shrinks + shrinks / times
            return _half_width(variance, (self.freedom + 1) * times - 1) - reach

        if excess(1) <= 0:
            return 1
        return float(brentq(excess, 1, MOST_SEEDS)) if excess(MOST_SEEDS) < 0 else math.inf

    def _rows_needed(self, reach: float) -> float:
        wanted = (reach / _half_width(1, self.freedom)) ** 2
        if wanted <= self.from_luck:
            return math.inf
        return (self.variance - self.from_luck) / (wanted - self.from_luck)


class Ratio(Effect):
    """A positive ratio. Its variance is that of its logarithm, so half is as far from 1 as
    double is, and the interval stays above zero."""

    @classmethod
    def of(cls, linear: Effect) -> "Ratio":
        scale = linear.score**-2  # the square of the logarithm's slope
        parts = scale * linear.from_seeds, scale * linear.from_luck
        return cls(linear.score, scale * linear.variance, linear.freedom, *parts)

    @property
    def interval(self) -> Interval:
        factor = math.exp(self.reach)
        return Interval(self.score, self.score / factor, self.score * factor)

    def distance(self, one: float, other: float) -> float:
        return abs(math.log(one / other)) if min(one, other) > 0 else math.inf


def effect(figures: Sequence[Seeds], combine: Callable[..., float]) -> Effect:
    """`combine` takes each figure's mean over its seeds. It is treated as linear near them."""
    means = np.array([np.mean([run.value for run in figure.runs]) for figure in figures])
    slopes = _slopes(combine, means)

    by_models: dict[Hashable, list[tuple[Seeds, float]]] = defaultdict(list)
    for figure, slope in zip(figures, slopes):
        by_models[figure.models or figure].append((figure, slope))
    weights: dict[Spread, float] = defaultdict(float)  # systems with one pool share its estimate
    for terms in by_models.values():
        (first, slope), *others = terms
        if first.peers and not others:
            spread, scale = _pooled(first.peers), slope**2 * _luck_beside_peers(first)
        else:
            spread, scale = _less_noise(*_variances(terms)), 1.0
        weights[spread] += scale / len(first.runs)

    by_rows = _influences(list(zip(figures, slopes)))
    row_variances = {rows: _over_rows(each.mean(axis=0)) for rows, each in by_rows.items()}
    from_luck = sum(weight * spread.luck for spread, weight in weights.items())
    from_seeds = sum(weight * spread.observed for spread, weight in weights.items())
    variance = sum(row_variances.values()) + from_luck

    doubt = sum((w * s.observed) ** 2 / s.freedom for s, w in weights.items() if s.freedom)
    doubt += sum(v**2 / max(by_rows[rows].shape[1] - 1, 1) for rows, v in row_variances.items())
    freedom = max(variance**2 / doubt, 1) if doubt else math.inf
    return Effect(float(combine(*means)), variance, freedom, from_seeds, from_luck)


def mean_score(figure: Seeds) -> Interval:
    """A system's figure, averaged over its seeds. The interval keeps to the measure's scale."""
    found = effect([figure], float).interval
    floor, ceiling = _scale([figure])
    return Interval(found.score, max(found.low, floor), min(found.high, ceiling))


def score_of(figure: Seeds) -> Interval:
    """The score that a table shows. A single run's interval is over rows alone."""
    run, *others = figure.runs
    if others:
        return mean_score(figure)
    return estimate(run) if run.draws >= FEW_ROWS else mean_score(Seeds([run]))


def difference(first: Seeds, second: Seeds) -> Difference:
    """The first figure less the second, on the same rows."""
    if len(first.runs) == len(second.runs) and all(
        np.allclose(one.rows, other.rows, ROUNDING, 0)
        for one, other in zip(first.runs, second.runs)
    ):
        return Difference(0.0, 0.0, 0.0, 1.0)
    found = effect([replace(each, test_set=None) for each in (first, second)], sub)
    # No score leaves its scale, so the first cannot trail by more than the second may be.
    a, b, (floor, ceiling) = mean_score(first), mean_score(second), _scale([first, second])
    low = max(found.interval.low, floor - b.high, a.low - ceiling)
    high = min(found.interval.high, a.high - floor, ceiling - b.low)
    least_p = 0.5 ** (first.runs[0].draws - 1)  # the chance that all rows point one way
    return Difference(found.score, low, high, max(found.p(), least_p))


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, corrected for the number of tests (Holm 1979)."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, i in enumerate(np.argsort(p_values)):
        highest = corrected[i] = min(max(highest, p_values[i] * (len(p_values) - rank)), 1.0)
    return corrected


def _scale(figures: Sequence[Seeds]) -> tuple[float, float]:
    """The least and the most that these figures can be."""
    runs = [run for figure in figures for run in figure.runs]
    floor = 0.0 if min(run.rows.min() for run in runs) >= 0 else -math.inf
    return floor, 100.0 if runs[0].is_percentage else math.inf


def _luck_beside_peers(figure: Seeds) -> float:
    """The variance of a figure's luck, as a multiple of its peers'.

    A score near 0 or 100 has little room to vary, and a large perplexity has much. A figure whose
    room is within a factor of ALIKE of its peers' varies as they do, and any other in proportion.
    """

    def room(runs: Sequence[Measure]) -> float:
        value = float(np.mean([run.value for run in runs]))
        if runs[0].is_percentage:
            return max(value * (100 - value), 0)
        return value**2 if runs[0].kind == "perplexity" else 1

    theirs = float(np.mean([room(runs) for runs in figure.peers]))
    ratio = room(figure.runs) / theirs if theirs else 1
    return ratio / min(max(ratio, 1 / ALIKE), ALIKE)


def _half_width(variance: float, freedom: float) -> float:
    from scipy.special import stdtrit  # slow to import

    return float(stdtrit(freedom, 0.975)) * math.sqrt(variance)


def _slopes(combine: Callable[..., float], at: np.ndarray) -> list[float]:
    steps = np.diag(1e-5 * np.where(at, abs(at), 1))
    return [(combine(*at + step) - combine(*at - step)) / (2 * step.sum()) for step in steps]


def _influences(terms: Sequence[tuple[Seeds, float]]) -> dict[Hashable, np.ndarray]:
    """For each test set, how far each row moves Σ slope × figure: [seeds, rows]. Figures of
    different models have no seeds in common, so they are averaged over their seeds first."""
    paired = len({figure.models or figure for figure, _ in terms}) == 1
    found: dict[Hashable, list[np.ndarray]] = defaultdict(list)
    for figure, slope in terms:
        each = slope * np.array([run.influence for run in figure.runs])
        found[figure.test_set].append(each if paired else each.mean(axis=0, keepdims=True))
    return {rows: np.stack(parts).sum(axis=0) for rows, parts in found.items()}


def _over_rows(influence: np.ndarray) -> float:
    """The variance of a figure over test sets of this size."""
    rows = influence.shape[-1]
    return float(np.square(influence).sum()) * rows / max(rows - 1, 1)


def _pooled(systems: Sequence[Sequence[Measure]]) -> Spread:
    observed, noise, freedom = np.array([_variances([(Seeds(runs), 1)]) for runs in systems]).T
    weights = freedom / max(freedom.sum(), 1)
    return _less_noise(float(observed @ weights), float(noise @ weights), int(freedom.sum()))


def _less_noise(observed: float, noise: float, freedom: int) -> Spread:
    return Spread(observed, max(observed - noise, 0), freedom)


def _variances(terms: Sequence[tuple[Seeds, float]]) -> tuple[float, float, int]:
    """Of Σ slope × figure over one set of models: its variance between seeds, the variance that
    row-by-seed noise alone would give, and the degrees of freedom."""
    values = sum(slope * np.array([run.value for run in figure.runs]) for figure, slope in terms)
    if not (freedom := np.size(values) - 1):
        return 0.0, 0.0, 0
    noise = sum(_over_rows(each - each.mean(axis=0)) for each in _influences(terms).values())
    return float(np.var(values, ddof=1)), noise / freedom, freedom
