"""Generating a word, or pointing at one in the source."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sumbook.nn.base_summarizer import BaseSummarizer
from sumbook.nn.batch import Batch
from sumbook.nn.interface import Candidates, Memory, Readout
from sumbook.nn.occurrences import occurrences
from sumbook.text.vocabulary import UNK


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


class Pointing(BaseSummarizer):
    """With a switch, a word that is too rare to generate can be copied from the source."""

    switch: Switch | None

    def predict(self, batch: Batch, memory: Memory, out: Readout) -> Tensor:
        if not self.switch:
            return super().predict(batch, memory, out)
        assert out.scores is not None, "a pointer needs the decoder's attention scores"
        (target, pointed), features = self.gold(batch), self.dropout(out.features)
        rare = target >= len(self.output)  # only the pointer can write these
        generate = self.generate(features, target.where(~rare, UNK), batch.source)
        generate = generate.masked_fill(rare, -math.inf)
        return self.switch.log_likelihood(features, generate, out.scores, pointed)

    def gold(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """What the model should write [B, T], and where in the source it may point [B, T, S]."""
        return self.writable(batch), self.pointed(batch)

    def writable(self, batch: Batch) -> Tensor:
        if not self.switch:
            return super().writable(batch)
        _, count = occurrences(batch.target, batch.source.words)
        return batch.target.where(count > 0, super().writable(batch))

    def pointed(self, batch: Batch) -> Tensor:
        """The places of each target word. A switch that is not soft points only at rare words."""
        rare = batch.target >= len(self.output)
        may_point = rare | self.switch.soft if self.switch else torch.zeros_like(rare)
        return batch.target.where(may_point, -1)[..., None] == batch.source.words[:, None]

    def actions(self, out: Readout, candidates: Candidates) -> tuple[Tensor, Tensor | None]:
        """log p of generating each candidate [B, T, C] and, with a switch, of pointing at each
        source position [B, T, S]. Together they sum to one."""
        generate = super().next_word(out, candidates)
        return self.switch(out.features, generate, out.scores) if self.switch else (generate, None)

    def next_word(self, out: Readout, candidates: Candidates) -> Tensor:
        log_p, points = self.actions(out, candidates)
        if self.switch and points is not None:
            return self.switch.by_word(log_p, points, candidates.source[:, None].expand_as(points))
        return log_p
