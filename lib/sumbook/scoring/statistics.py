"""A run's evidence for a figure, kept for each row of a test set, and the figure's interval.

The interval is a bootstrap over rows, or over topics where rows come in topics. For differences,
and for systems with several seeds, see `effects.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from sumbook.scoring.bleu import bleu_of

MeasureKind = Literal["mean", "average", "ratio", "loss", "perplexity", "bleu"]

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

    kind: MeasureKind
    rows: np.ndarray
    topics: np.ndarray | None = None  # [N]: rows of one topic are drawn together

    def __post_init__(self) -> None:
        rows = np.asarray(self.rows)
        rows = rows[:, None] if rows.ndim == 1 else rows
        if rows.ndim != 2 or not len(rows) or rows.shape[1] != COLUMNS.get(self.kind):
            raise ValueError(f"rows of shape {rows.shape} cannot make a {self.kind!r} measure")
        object.__setattr__(self, "rows", rows)

    @property
    def is_percentage(self) -> bool:
        return self.kind in ("mean", "ratio", "bleu")

    @property
    def draws(self) -> int:
        """The number of independent parts of the test set: its topics, or else its rows."""
        return len(self.rows if self.topics is None else np.unique(self.topics))

    def take(self, places: Sequence[int]) -> "Measure":
        topics = None if self.topics is None else self.topics[list(places)]
        return Measure(self.kind, self.rows[list(places)], topics)

    @cached_property
    def value(self) -> float:
        sums = np.ascontiguousarray(self.rows, dtype=np.float64).sum(axis=0, keepdims=True)
        return float(self._figures(sums)[0])

    @cached_property
    def resampled(self) -> np.ndarray:
        """The figure on each resample of the rows: [RESAMPLES]."""
        rows = self._by_topic(np.c_[self.rows.astype(np.float64), np.ones(len(self.rows))])
        blocks = np.split(_weights(len(rows)), RESAMPLES // 4)  # small enough to stay in cache
        sums = np.concatenate([block.astype(np.float64) @ rows for block in blocks])
        return self._figures(sums[:, :-1], sums[:, -1])

    @cached_property
    def influence(self) -> np.ndarray:
        """How far each row or topic moves the figure, to first order: [draws]. They sum to zero."""
        rows = self.rows.astype(np.float64)
        sums = rows.sum(axis=0)
        steps = np.ones(len(sums)) if self.kind == "bleu" else 1e-7 * np.maximum(abs(sums), 1)
        slopes = (self._figures(sums + np.diag(steps)) - self.value) / steps
        return self._by_topic((rows - rows.mean(axis=0)) @ slopes)

    def _by_topic(self, values: np.ndarray) -> np.ndarray:
        if self.topics is None:
            return values
        return np.array(
            [values[self.topics == each].sum(axis=0) for each in np.unique(self.topics)]
        )

    def _figures(self, sums: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        if self.kind == "bleu":
            return bleu_of(sums)
        whole = sums[:, 1] if COLUMNS[self.kind] == 2 else len(self.rows) if rows is None else rows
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
class Difference(Interval):
    p: float  # two-sided, against zero


def estimate(run: Measure) -> Interval:
    """A run's figure, with a 95% interval."""
    draws = np.sort(run.resampled)
    return Interval(run.value, float(draws[TAIL - 1]), float(draws[-TAIL]))


@lru_cache(maxsize=4)
def _weights(rows: int) -> np.ndarray:
    """How often each resample draws each row: [RESAMPLES, rows]."""
    # NumPy keeps RandomState's stream fixed, and not Generator's. Published intervals rest on it.
    random = np.random.RandomState(SEED)
    weights = np.empty((RESAMPLES, rows), dtype=np.uint8)
    for resample in weights:
        resample[:] = np.bincount(random.randint(rows, size=rows, dtype=np.int32), minlength=rows)
    return weights
