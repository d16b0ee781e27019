"""Intervals and paired comparisons for single runs, from evidence kept for each row of a test set.

The rows are resampled with replacement, in the same way for every run, which pairs them. Records
store these intervals. For systems with several seeds, see `effects.py`.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from sumbook.scoring.bleu import bleu_of

CorpusKind = Literal["mean", "average", "ratio", "loss", "perplexity", "bleu"]

COLUMNS = {"mean": 1, "average": 1, "ratio": 2, "loss": 2, "perplexity": 2, "bleu": 10}
RESAMPLES = 1000
TAIL = 25  # resamples at or beyond each end of a 95% interval
SEED = 2015


@dataclass(frozen=True, eq=False)
class Measure:
    """One run's evidence for one figure, which is a function of the column sums of `rows`.

    mean        [N, 1]   shares from 0 to 1                 100 × their mean
    average     [N, 1]   any quantity                       its mean
    ratio       [N, 2]   part, whole                        100 × Σ part / Σ whole
    loss        [N, 2]   negative log-likelihood, tokens    Σ nll / Σ tokens
    perplexity  [N, 2]   the same                           exp(Σ nll / Σ tokens)
    bleu        [N, 10]  sacrebleu's counts                 corpus BLEU

    Sums are taken in double precision, so the dtype in which rows are stored does not matter.
    """

    kind: CorpusKind
    rows: np.ndarray

    def __post_init__(self) -> None:
        rows = np.asarray(self.rows)
        rows = rows[:, None] if rows.ndim == 1 else rows
        if rows.ndim != 2 or not len(rows) or rows.shape[1] != COLUMNS.get(self.kind):
            raise ValueError(f"rows of shape {rows.shape} cannot make a {self.kind!r} measure")
        object.__setattr__(self, "rows", rows)

    @property
    def is_percentage(self) -> bool:
        return self.kind in ("mean", "ratio", "bleu")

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

    @cached_property
    def influence(self) -> np.ndarray:
        """How far each row moves the figure, to first order: [N]. They sum to zero."""
        rows = self.rows.astype(np.float64)
        sums = rows.sum(axis=0)
        steps = np.ones(len(sums)) if self.kind == "bleu" else 1e-7 * np.maximum(abs(sums), 1)
        slopes = (self._figures(sums + np.diag(steps)) - self.value) / steps
        return (rows - rows.mean(axis=0)) @ slopes

    def _figures(self, sums: np.ndarray) -> np.ndarray:
        if self.kind == "bleu":
            return bleu_of(sums)
        whole = sums[:, 1] if COLUMNS[self.kind] == 2 else len(self.rows)
        quotient = np.divide(sums[:, 0], whole, out=np.zeros(len(sums)), where=whole != 0)
        if self.kind == "perplexity":
            return np.exp(quotient)
        return 100 * quotient if self.is_percentage else quotient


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


def estimate(run: Measure) -> Interval:
    """A run's figure, with a 95% interval."""
    draws = np.sort(run.resampled)
    return Interval(run.value, float(draws[TAIL - 1]), float(draws[-TAIL]))


def compare(first: Measure, second: Measure) -> Difference:
    """The first run's figure less the second's, on the same rows."""
    if len(first.rows) != len(second.rows):
        raise ValueError("both runs need the same rows")
    draws = np.sort(first.resampled - second.resampled)
    beyond_zero = RESAMPLES - max(np.count_nonzero(draws > 0), np.count_nonzero(draws < 0))
    p = min(1.0, 2 * (beyond_zero + 1) / (RESAMPLES + 1))
    low, high = float(draws[TAIL - 1]), float(draws[-TAIL])
    return Difference(first.value - second.value, low, high, float(p))


@lru_cache(maxsize=4)
def _weights(rows: int) -> np.ndarray:
    """How often each resample draws each row: [RESAMPLES, rows]."""
    # NumPy keeps RandomState's stream fixed, and not Generator's. Published intervals rest on it.
    random = np.random.RandomState(SEED)
    weights = np.empty((RESAMPLES, rows), dtype=np.uint8)
    for resample in weights:
        resample[:] = np.bincount(random.randint(rows, size=rows, dtype=np.int32), minlength=rows)
    return weights
