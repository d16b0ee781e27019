"""The softmax and its shortlist: the costliest parts of training and of search."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sumbook.experiments.fast.precision import without_autocast
from sumbook.experiments.small_data import CalibratedShortlist
from sumbook.nn.batch import Source
from sumbook.nn.interface import Candidates
from sumbook.nn.output import WordSoftmax
from sumbook.nn.shortlists import Shortlist
from sumbook.text.vocabulary import PAD


class Offset(NamedTuple):
    """Constants to add to the logits."""

    amounts: Tensor  # [V]
    exempt: Tensor  # [N, *]: the columns in each row that get none


class LogLikelihood(torch.autograd.Function):
    """`(h @ W.T + bias).log_softmax(-1)[range(N), gold]`, with its gradient by hand. Autograd fills
    four [N, V] matrices for that, and this fills one. A few rows at a time measured slower."""

    @staticmethod
    def forward(
        ctx: Any, h: Tensor, W: Tensor, bias: Tensor, gold: Tensor, offset: Offset | None
    ) -> Tensor:
        """h [N, D], W [V, D], bias [V] and gold [N] give log p(gold) [N]."""
        z = torch.addmm((bias + offset.amounts if offset else bias).to(h.dtype), h, W.T)
        rows = torch.arange(len(z), device=z.device)
        if offset:
            exempt = rows[:, None], offset.exempt
            z[exempt] = (z[exempt] - offset.amounts[offset.exempt]).to(z.dtype)
        log_p = torch.log_softmax(z, dim=-1, out=z)[rows, gold]
        if any(ctx.needs_input_grad):
            error = z.exp_().index_put_((rows, gold), log_p.expm1())  # P - one_hot(gold)
            ctx.save_for_backward(h, W, error)
        return log_p.to(bias.dtype)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, g: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        """dlog p / dz is minus the error. Scaling h by g saves scaling the error."""
        h, W, error = ctx.saved_tensors
        g = -g.to(h.dtype)[:, None]
        return g * (error @ W), error.T @ (g * h), (g.T @ error)[0], None, None


class FastWordSoftmax(WordSoftmax):
    def rows(self, words: Tensor | None) -> tuple[Tensor, Tensor]:
        if words is None or not self.table.sparse:  # see `TableGradients`
            return super().rows(words)
        return F.embedding(words, self.table.weight, sparse=True), self.bias.index_select(0, words)

    def log_likelihood(
        self, features: Tensor, gold: Tensor, words: Tensor | None, offset: Offset | None = None
    ) -> Tensor:
        """log p(gold) [N] from features [N, *]. A shortlist is sorted and holds every gold id."""
        column = gold if words is None else torch.searchsorted(words, gold)
        h, (W, bias) = self.project(features), self.rows(words)
        kind = h.device.type
        if torch.amp.is_autocast_available(kind) and torch.is_autocast_enabled(kind):
            h, W = (x.to(torch.get_autocast_dtype(kind)) for x in (h, W))
        with without_autocast(h):  # CUDA's would widen some of its lines, and not others
            return LogLikelihood.apply(h, W, bias, column, offset)

    @torch.no_grad()
    def log_probs(self, features: Tensor, candidates: Candidates) -> Tensor:
        """It scores the candidates alone, not all V words."""
        h, W, n = self.project(features), self.table.weight, candidates.frequent
        z = h.new_empty(*h.shape[:2], candidates.words.shape[1])  # large, so filled in place
        torch.addmm(self.bias[:n], h.flatten(0, 1), W[:n].T, out=z.flatten(0, 1)[:, :n])
        ids = candidates.words[:, n:]
        usable = candidates.real[:, n:] & (ids < len(self))
        ids = ids * usable
        bias = self.bias[ids].masked_fill(~usable, -math.inf)
        z[..., n:] = h @ F.embedding(ids, W).transpose(1, 2) + bias[:, None]
        return torch.log_softmax(z, dim=-1, out=z)


class FastShortlist(Shortlist):
    """It can list a batch's words on the host, while the model is on the device."""

    @cached_property
    def neighbour_on_host(self) -> np.ndarray:
        assert self.neighbour is not None
        return self.neighbour.cpu().numpy()

    def neighbours_of(self, words: Tensor) -> Tensor:
        if self.neighbour is not None and self.neighbour.device != words.device:
            return torch.from_numpy(self.neighbour_on_host)[words]
        return super().neighbours_of(words)

    def offset(self, source: Source, words: Tensor, rows: Tensor) -> Offset | None:
        """`correction(source, words)[rows]`, without writing it out."""
        return None


class FastCalibratedShortlist(FastShortlist, CalibratedShortlist):
    def offset(self, source: Source, words: Tensor, rows: Tensor) -> Offset | None:
        ids = self.source_words(source)
        columns = torch.searchsorted(words, ids.where(ids < self.V, PAD).contiguous())
        return Offset(self.count(words), columns.index_select(0, rows))
