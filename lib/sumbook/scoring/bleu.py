"""Corpus BLEU by sacrebleu, kept as counts for each row so that it can be resampled."""

from collections.abc import Sequence

import numpy as np
import regex
from sacrebleu.metrics.bleu import BLEU

from sumbook.scoring.words import Tokens, spaced

BLEU_SETTINGS = {  # in sacrebleu's notation
    "ascii": "case:lc|eff:no|tok:13a|smooth:exp",
    "unicode": "case:lc|eff:no|tok:unicode+13a|smooth:exp",
}
PUNCTUATION = regex.compile(r"[[\p{P}\p{S}]--\p{ASCII}]", regex.V1)  # 13a knows only ASCII's
METRIC = BLEU(lowercase=True, effective_order=True)  # sentence_score warns without the latter


def bleu_counts(summary: str, references: Sequence[str], tokens: Tokens) -> list[int]:
    """Summary length, reference length, then hits and totals for n = 1 to 4."""
    if tokens == "unicode":
        summary, *references = map(_separated, [summary, *references])
    score = METRIC.sentence_score(summary, references)
    return [score.sys_len, score.ref_len, *score.counts, *score.totals]


def _separated(text: str) -> str:
    return PUNCTUATION.sub(r" \g<0> ", spaced(text).replace("’", "'").replace("\n", " "))


def bleu_of(sums: np.ndarray) -> np.ndarray:
    """Corpus BLEU from each line of summed counts: [R, 10] -> [R]."""
    scores = (
        BLEU.compute_bleu(line[2:6], line[6:], line[0], line[1], smooth_method="exp")
        for line in sums.astype(np.int64).tolist()
    )
    return np.array([bleu.score for bleu in scores])
