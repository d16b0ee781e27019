"""Generating a word, or pointing at one in the source."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Switch(nn.Module):
    """Nallapati's generator/pointer switch. At each step it generates a word or copies one. It is
    trained to copy only the words that the decoder cannot generate.

    All is in log space, so a saturated switch keeps a finite loss."""

    soft = False

    def __init__(self, features: int):
        super().__init__()
        self.v = nn.Linear(features, 1)  # v · (W_h h + W_e e + W_c c + b) is one linear map

    def forward(self, features: Tensor, generate: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
        """Share the probability between the generator's log p [..., C] and the attention's
        positions [..., S]: log(s P_gen) and log((1 - s) P_a)."""
        logit = self.v(features)
        return F.logsigmoid(logit) + generate, F.logsigmoid(-logit) + scores.log_softmax(dim=-1)

    def log_likelihood(
        self, features: Tensor, generate: Tensor, scores: Tensor, pointed: Tensor
    ) -> Tensor:
        """log p of each gold word [...], given the generator's. `pointed` [..., S] marks where the
        source has that word, and is all False on steps that generate. The first mark counts."""
        generated, points = self(features, generate[..., None], scores)
        first = pointed.byte().argmax(dim=-1, keepdim=True)
        return torch.where(pointed.any(dim=-1), points.gather(-1, first)[..., 0], generated[..., 0])

    def by_word(self, generated: Tensor, points: Tensor, columns: Tensor) -> Tensor:
        """[..., C], for the search. `columns` [..., S] is the word at each position. Of the actions
        that give one word, the most probable wins."""
        return generated.scatter_reduce(-1, columns, points, "amax")


class Mixture(Switch):
    """The pointer-generator of See et al. (2017), in none of our five papers. Nobody tells it when
    to point: p(w) = s P_gen(w) + (1 - s) Σ_j P_a(j), over the positions j that hold w."""

    soft = True

    def log_likelihood(
        self, features: Tensor, generate: Tensor, scores: Tensor, pointed: Tensor
    ) -> Tensor:
        generated, points = self(features, generate[..., None], scores)
        return torch.cat([generated, points.masked_fill(~pointed, -math.inf)], -1).logsumexp(-1)

    def by_word(self, generated: Tensor, points: Tensor, columns: Tensor) -> Tensor:
        copied = torch.zeros_like(generated).scatter_add_(-1, columns, points.exp())
        copied = copied.gather(-1, columns).log()  # [..., S]: the sum for each position's word
        return generated.scatter(-1, columns, generated.gather(-1, columns).logaddexp(copied))
