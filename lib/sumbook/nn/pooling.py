"""Order-preserving k-max pooling."""

import math

from torch import Tensor, nn


def k_max_pool(x: Tensor, mask: Tensor, k: int) -> Tensor:
    """The k largest values of each row of x [B, F, S], in their first order: [B, F, k].

    `mask` [B, S] is False on the padding at the end. A row of fewer than k values is filled with 0.
    """
    x = x.masked_fill(~mask[:, None], -math.inf)  # padding never beats a real value
    x = nn.functional.pad(x, (0, max(k - x.shape[-1], 0)), value=-math.inf)
    places = x.topk(k).indices.sort().values  # topk orders by size; we want them by position
    kept = x.gather(-1, places)
    return kept.masked_fill(kept == -math.inf, 0)
