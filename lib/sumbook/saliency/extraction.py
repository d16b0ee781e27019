"""From sentence scores to extracts. The sentences of all the reviews lie end to end."""

import numpy as np


def extract(scores: np.ndarray, sizes: np.ndarray, m: int | np.ndarray) -> np.ndarray:
    """True on the m best sentences of each review: [N], like `scores`, so in document order.

    Of two equal scores the earlier wins. A review of fewer than m sentences is kept whole.
    """
    review = np.repeat(np.arange(len(sizes)), sizes)
    order = np.lexsort((-scores, review))  # by review, then from the best down; a stable sort
    rank = np.argsort(order) - (np.cumsum(sizes) - sizes)[review]
    return rank < np.broadcast_to(m, sizes.shape)[review]


def share_of(sizes: np.ndarray, percent: int) -> np.ndarray:
    """The m that keeps a share of each review: the nearest number, halves up, and at least 1."""
    return np.maximum((sizes * percent + 50) // 100, 1)
