"""The best extensions of a beam."""

import torch
from torch import Tensor

BLOCK = 64


def top(scores: Tensor, k: int) -> tuple[Tensor, Tensor, Tensor]:
    """Score, parent and column of the k best of each input's scores [B, K, C], or of all.

    A maximum costs far less than `topk`, and the k best lie in the k blocks with the best maxima.
    """
    flat, C = scores.flatten(1), scores.shape[-1]
    blocks = flat.shape[1] // BLOCK
    if blocks < 4 * k:
        total, best = flat.topk(min(k, flat.shape[1]))
        return total, best // C, best % C
    starts = BLOCK * flat.unfold(1, BLOCK, BLOCK).amax(dim=-1).topk(k).indices
    inside = (starts[..., None] + torch.arange(BLOCK, device=flat.device)).flatten(1)
    left_over = torch.arange(blocks * BLOCK, flat.shape[1], device=flat.device)
    places = torch.cat([inside, left_over.expand(len(flat), -1)], dim=1)
    total, best = flat.gather(1, places).topk(k)
    best = places.gather(1, best)
    return total, best // C, best % C
