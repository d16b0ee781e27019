"""Attention for a search, in which K hypotheses share one copy of their input's memory.

The decoder's B·K rows are folded into B rows of K queries, and unfolded afterwards. Both are
views, and in training, where K is 1, they change nothing.
"""

import torch.nn.functional as F
from torch import Tensor

from sumbook.nn.attention import AdditiveScore, Attend, DotScore, HierarchicalScore
from sumbook.nn.interface import Memory
from sumbook.nn.transformer import MultiHead


def folded(x: Tensor, memory: Memory) -> Tensor:
    return x.reshape(memory.mask.shape[0], -1, x.shape[-1])


def unfolded(x: Tensor, like: Tensor) -> Tensor:
    return x.view(like.shape[0], like.shape[1], x.shape[-1])


class FastAttend(Attend):
    def forward(self, scores: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        context, masked = super().forward(folded(scores, memory), memory)
        return unfolded(context, scores), unfolded(masked, scores)


class _FoldedScore:
    def forward(self, query: Tensor, memory: Memory) -> Tensor:
        return unfolded(super().forward(folded(query, memory), memory), query)  # type: ignore[misc]


class FastDotScore(_FoldedScore, DotScore):
    pass


class FastAdditiveScore(_FoldedScore, AdditiveScore):
    pass


class FastHierarchicalScore(_FoldedScore, HierarchicalScore):
    pass


class FastMultiHead(MultiHead):
    def forward(self, z: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        queries = z.reshape(keys.shape[0], -1, z.shape[-1])
        return unfolded(super().forward(queries, keys, values, mask), z)

    def attention(self, q: Tensor, k: Tensor, v: Tensor, mask: Tensor) -> Tensor:
        return F.scaled_dot_product_attention(q, k, v, mask)  # it never stores all the scores
