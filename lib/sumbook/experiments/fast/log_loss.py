"""The output layer's loss and its gradient, by hand: the costliest lines of a training step.

It equals `(h @ W.T + bias).log_softmax(-1)[range(N), gold]`. Left to autograd, that line fills four
[N, V] matrices. This fills one. Taking a few rows at a time measured slower.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor


class Offset(NamedTuple):
    """Constants to add to the logits."""

    amounts: Tensor  # [V]
    exempt: Tensor  # [N, *]: the columns in each row that get none


class LogLikelihood(torch.autograd.Function):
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
