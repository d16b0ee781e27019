"""The softmax over words: whole, over a batch's shortlist, or over one input's candidates."""

import math

import torch.nn.functional as F
from torch import Tensor, nn

from sumbook.nn.interface import Candidates


class WordSoftmax(nn.Module):
    """softmax(table · project(features) + bias), over the first V rows of `table`.

    `table` may be the model's embedding table: a word's score is then its similarity to the
    projected features, which lets the model name a word that it has rarely had to generate.
    """

    def __init__(self, project: nn.Module, table: nn.Embedding, bias: Tensor):
        super().__init__()
        self.project, self.table, self.bias = project, table, nn.Parameter(bias)

    def __len__(self) -> int:
        return len(self.bias)

    def forward(self, features: Tensor, words: Tensor | None = None) -> Tensor:
        """Logits [..., V], or [..., len(words)] for a shortlist of ids."""
        return F.linear(self.project(features), *self.rows(words))

    def rows(self, words: Tensor | None) -> tuple[Tensor, Tensor]:
        """The weights and biases of a shortlist, or of all V words."""
        W = self.table.weight
        if words is None:
            return (W if len(W) == len(self) else W[: len(self)]), self.bias
        return W.index_select(0, words), self.bias.index_select(0, words)

    def log_probs(self, features: Tensor, candidates: Candidates) -> Tensor:
        """log p [B, T, C] over each input's own C candidates, from features [B, T, *]."""
        usable = (candidates.real & (candidates.words < len(self)))[:, None]  # [B, 1, C]
        logits = self(features).take_along_dim(candidates.words[:, None] * usable, dim=-1)
        return logits.masked_fill(~usable, -math.inf).log_softmax(dim=-1)
