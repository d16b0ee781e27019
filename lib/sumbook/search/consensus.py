"""Minimum Bayes risk (Kumar and Byrne 2004): prefer the summary that the others agree with."""

import numpy as np

from sumbook.search.beam import Hypothesis

SHARPNESS = 3.0  # for scores that are log-probabilities a word; chosen on validation data


def by_consensus(found: list[Hypothesis]) -> list[Hypothesis]:
    """Rank by expected overlap of words, as F1, with a summary drawn from `found` itself."""
    words = sorted({word for hypothesis in found for word in hypothesis.words})
    holds = np.array([[word in h.words for word in words] for h in found], dtype=float)
    size = holds.sum(axis=1)
    f1 = 2 * holds @ holds.T / np.maximum(size[:, None] + size, 1)
    scores = np.array([hypothesis.score for hypothesis in found])
    expected = f1 @ np.exp(SHARPNESS * (scores - scores.max()))
    return [found[i] for i in np.argsort(-expected, kind="stable")]
