"""The softmax over words: whole, over a batch's shortlist, or over one input's candidates."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sumbook.nn.log_loss import LogLikelihood
from sumbook.nn.shortlists import Candidates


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

    def log_likelihood(
        self, features: Tensor, gold: Tensor, words: Tensor | None, offset: Tensor | None = None
    ) -> Tensor:
        """log p(gold) [N] from features [N, *]. A shortlist is sorted and holds every gold id."""
        column = gold if words is None else torch.searchsorted(words, gold)
        h, (W, bias) = self.project(features), self.rows(words)
        if torch.amp.is_autocast_available(kind := h.device.type) and torch.is_autocast_enabled(
            kind
        ):
            h, W = h.bfloat16(), W.bfloat16()
        return LogLikelihood.apply(h, W, bias, column, offset)

    @torch.no_grad()
    def log_probs(self, features: Tensor, candidates: Candidates) -> Tensor:
        """log p [B, T, C] over each input's own C candidates, from features [B, T, *]."""
        h, W, n = self.project(features), self.table.weight, candidates.frequent
        z = h.new_empty(*h.shape[:2], candidates.words.shape[1])  # large, so filled in place
        torch.addmm(self.bias[:n], h.flatten(0, 1), W[:n].T, out=z.flatten(0, 1)[:, :n])
        ids = candidates.words[:, n:]
        usable = candidates.real[:, n:] & (ids < len(self))
        ids = ids * usable
        bias = self.bias[ids].masked_fill(~usable, -math.inf)
        z[..., n:] = h @ F.embedding(ids, W).transpose(1, 2) + bias[:, None]
        return torch.log_softmax(z, dim=-1, out=z)
