"""Intervals and paired comparisons, from evidence kept for each row of a test set.

A figure is uncertain because the test rows are a sample, and because training is random. The rows
are resampled with replacement, in the same way for every system and seed, which pairs them. The
seeds are resampled independently for each system, from Student's t: see `_seed_errors`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from sumbook.scoring.bleu import bleu_of

Kind = Literal["mean", "average", "ratio", "perplexity", "bleu"]
Combine = Callable[..., np.ndarray]

COLUMNS = {"mean": 1, "average": 1, "ratio": 2, "perplexity": 2, "bleu": 10}
RESAMPLES = 1000
TAIL = 25  # resamples at or beyond each end of a 95% interval
SEED = 2015


@dataclass(frozen=True, eq=False)
class Measure:
    """One run's evidence for one figure, which is a function of the column sums of `rows`.

    mean        [N, 1]   shares from 0 to 1                 100 × their mean
    average     [N, 1]   any quantity                       its mean
    ratio       [N, 2]   part, whole                        100 × Σ part / Σ whole
    perplexity  [N, 2]   negative log-likelihood, tokens    exp(Σ nll / Σ tokens)
    bleu        [N, 10]  sacrebleu's counts                 corpus BLEU

    Sums are taken in double precision, so the dtype in which rows are stored does not matter.
    """

    kind: Kind
    rows: np.ndarray

    def __post_init__(self) -> None:
        rows = np.asarray(self.rows)
        rows = rows[:, None] if rows.ndim == 1 else rows
        if rows.ndim != 2 or not len(rows) or rows.shape[1] != COLUMNS.get(self.kind):
            raise ValueError(f"rows of shape {rows.shape} cannot make a {self.kind!r} measure")
        object.__setattr__(self, "rows", rows)

    @cached_property
    def value(self) -> float:
        sums = np.ascontiguousarray(self.rows, dtype=np.float64).sum(axis=0, keepdims=True)
        return float(self._figures(sums)[0])

    @cached_property
    def resampled(self) -> np.ndarray:
        """The figure on each resample of the rows: [RESAMPLES]."""
        rows = self.rows.astype(np.float64)
        blocks = np.split(_weights(len(rows)), RESAMPLES // 4)  # small enough to stay in cache
        return self._figures(np.concatenate([block.astype(np.float64) @ rows for block in blocks]))

    def _figures(self, sums: np.ndarray) -> np.ndarray:
        if self.kind == "bleu":
            return bleu_of(sums)
        whole = sums[:, 1] if COLUMNS[self.kind] == 2 else len(self.rows)
        quotient = np.divide(sums[:, 0], whole, out=np.zeros(len(sums)), where=whole != 0)
        if self.kind == "perplexity":
            return np.exp(quotient)
        return quotient if self.kind == "average" else 100 * quotient


@dataclass(frozen=True)
class Interval:
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Difference:
    """`p` is two-sided, against zero. It is under 0.05 exactly when the interval excludes zero."""

    score: float
    low: float
    high: float
    p: float


def estimate(runs: Sequence[Measure]) -> Interval:
    """A system's figure, averaged over its runs (one for each seed), with a 95% interval."""
    found = bootstrap([runs], lambda figure: figure)
    # With few seeds the interval can be wider than the scale.
    floor = 0.0 if min(run.value for run in runs) >= 0 else -np.inf
    ceiling = 100.0 if runs[0].kind == "mean" else np.inf
    return Interval(found.score, max(found.low, floor), min(found.high, ceiling))


def compare(first: Sequence[Measure], second: Sequence[Measure]) -> Difference:
    """The first system's figure less the second's, on the same rows."""
    return bootstrap([first, second], np.subtract)


def bootstrap(terms: Sequence[Sequence[Measure]], combine: Combine) -> Difference:
    """Any function of several systems' figures on the same rows, with a 95% interval.

    `combine` takes one array for each term and works element by element. The seeds of different
    terms count as independent, so list a system once even if `combine` uses it twice.
    """
    if not all(terms) or len({len(run.rows) for runs in terms for run in runs}) != 1:
        raise ValueError("every system needs a run, and every run the same rows")
    if any(run.kind != runs[0].kind for runs in terms for run in runs):
        raise ValueError("the runs of one system must measure the same thing")
    values = [np.array([run.value for run in runs]) for runs in terms]
    score = combine(*(seeds.mean(keepdims=True) for seeds in values))[0]
    draws = combine(*(np.mean([run.resampled for run in runs], axis=0) for runs in terms))
    draws = np.sort(draws + _seed_errors(values, combine))
    beyond_zero = RESAMPLES - max(np.count_nonzero(draws > 0), np.count_nonzero(draws < 0))
    p = min(1.0, 2 * (beyond_zero + 1) / (RESAMPLES + 1))
    return Difference(float(score), float(draws[TAIL - 1]), float(draws[-TAIL]), float(p))


def _seed_errors(values: Sequence[np.ndarray], combine: Combine) -> np.ndarray:
    """For each resample, how far other training seeds would have moved the combined figure.

    Drawing from the seeds themselves cannot work with few of them: the mean of two draws never
    leaves the range of two seeds, and half of the time the truth does. So we draw from Student's t,
    scaled by the seeds' standard error, with Welch's degrees of freedom.
    """
    variance = uncertainty = 0.0
    for term, seeds in enumerate(values):
        if (count := len(seeds)) > 1:
            figures = [np.full(count, other.mean()) for other in values]
            figures[term] = seeds
            share = np.var(combine(*figures), ddof=1) / count
            variance += share
            uncertainty += share**2 / (count - 1)
    if not uncertainty:
        return np.zeros(RESAMPLES)

    from scipy.special import stdtrit  # slow to import, and `sumbook score` never gets here

    # Even quantiles stand in for random draws, of which t's long tails would need far more.
    quantiles = np.arange(1, RESAMPLES + 1) / (RESAMPLES + 1)
    return np.sqrt(variance) * stdtrit(variance**2 / uncertainty, quantiles)


@lru_cache(maxsize=4)
def _weights(rows: int) -> np.ndarray:
    """How often each resample draws each row: [RESAMPLES, rows]."""
    # NumPy keeps RandomState's stream fixed, and not Generator's. Published intervals rest on it.
    random = np.random.RandomState(SEED)
    weights = np.empty((RESAMPLES, rows), dtype=np.uint8)
    for resample in weights:
        resample[:] = np.bincount(random.randint(rows, size=rows, dtype=np.int32), minlength=rows)
    return weights
