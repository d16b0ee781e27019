"""Corpus BLEU by sacrebleu, kept as counts for each row so that it can be resampled."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics.bleu import BLEU

BLEU_SETTINGS = "case:lc|eff:no|tok:13a|smooth:exp"  # in sacrebleu's notation


def bleu_counts(summaries: Sequence[str], references: Sequence[Sequence[str]]) -> list[list[int]]:
    """For each row: summary length, reference length, then hits and totals for n = 1 to 4."""
    metric = BLEU(lowercase=True, effective_order=True)  # sentence_score warns without the latter
    scores = map(metric.sentence_score, summaries, references)
    return [[score.sys_len, score.ref_len, *score.counts, *score.totals] for score in scores]


def bleu_of(sums: np.ndarray) -> np.ndarray:
    """Corpus BLEU from each line of summed counts: [R, 10] -> [R]."""
    scores = (
        BLEU.compute_bleu(line[2:6], line[6:], line[0], line[1], smooth_method="exp")
        for line in sums.astype(np.int64).tolist()
    )
    return np.array([bleu.score for bleu in scores])
