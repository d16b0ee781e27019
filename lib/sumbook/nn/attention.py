"""Attention. A scorer maps queries [B, T, *] and a memory to scores [B, T, S]; `Attend` turns
the scores into a weighted mean of the memory's values."""

import math

import torch
from torch import Tensor, nn

from sumbook.nn.interface import Memory


class Attend(nn.Module):
    """Gives the context [B, T, *], and the scores with -inf on padding."""

    def forward(self, scores: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        scores = scores.masked_fill(~memory.mask[:, None], -math.inf)  # padding gets no weight
        return scores.softmax(dim=-1) @ memory.values, scores  # Σ_j softmax_j(score) value_j


class DotScore(nn.Module):
    """key_j · query, unscaled, or key_j · P query when a linear map P is given."""

    def __init__(self, P: nn.Module | None = None):
        super().__init__()
        self.P = P or nn.Identity()

    def forward(self, query: Tensor, memory: Memory) -> Tensor:
        return self.P(query) @ memory.keys.transpose(1, 2)


class AdditiveScore(nn.Module):
    """v · tanh(W query + key_j). Without the tanh, the query would cancel in the softmax."""

    def __init__(self, query: int, size: int):
        super().__init__()
        self.W = nn.Linear(query, size, bias=False)
        self.v = nn.Linear(size, 1, bias=False)

    def forward(self, query: Tensor, memory: Memory) -> Tensor:
        both = self.W(query)[:, :, None] + memory.keys[:, None]  # [B, T, S, size]
        return self.v(both.tanh()).squeeze(-1)


class HierarchicalScore(nn.Module):
    """Word attention times the attention on the word's sentence, renormalised. Both softmaxes'
    denominators cancel in that last step, so the product is a softmax of summed scores."""

    def __init__(self, query: int, size: int):
        super().__init__()
        self.words = AdditiveScore(query, size)
        self.sentences = AdditiveScore(query, size)

    def forward(self, query: Tensor, memory: Memory) -> Tensor:
        return self.words(query, memory) + self.by_sentence(query, memory)

    def by_sentence(self, query: Tensor, memory: Memory) -> Tensor:
        """The score of each word's sentence."""
        assert memory.sentence_keys is not None and memory.sentence is not None
        scores = self.sentences(query, memory._replace(keys=memory.sentence_keys))  # [B, T, N]
        return scores.gather(-1, memory.sentence[:, None].expand(-1, query.shape[1], -1))


def temporal(scores: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
    """Divide one step's weights exp(scores) by their sum over the earlier steps, in log space.
    `past` is the log of that sum: -inf before the first step, which is left undivided."""
    return scores - past.nan_to_num(neginf=0.0), torch.logaddexp(past, scores)
