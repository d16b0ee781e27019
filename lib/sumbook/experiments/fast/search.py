"""Beam search with fewer passes over its large tensor of scores."""

import math

import torch
from torch import Tensor

from sumbook.search.beam import BeamSearch
from sumbook.text.vocabulary import END

GLANCE = 64  # columns in which a hypothesis nearly always has a word left to write


class FastBeamSearch(BeamSearch):
    _barred: tuple[Tensor, Tensor] | None = None

    def forbid_words(self, scores: Tensor, inputs: Tensor) -> None:
        """It touches only the few columns that some input may not use."""
        if self._barred is None:
            columns = (~self.allowed).any(dim=0).nonzero()[:, 0]
            self._barred = columns, torch.where(self.allowed[:, None, columns], 0.0, -math.inf)
        columns, barred = self._barred
        scores[..., columns] += barred[inputs]

    def forbid_end(self, scores: Tensor) -> None:
        if scores[..., END + 1 : GLANCE].amax(dim=-1).isfinite().all():
            scores[..., END] = -math.inf
        else:
            super().forbid_end(scores)
