"""The output layer's loss and its gradient, by hand: the costliest lines of a training step.

It equals `(h @ W.T + bias).log_softmax(-1)[range(N), gold]`. Left to autograd, that line fills four
[N, V] matrices. This fills one. Taking a few rows at a time measured slower.
"""

from typing import Any

import torch
from torch import Tensor


class LogLikelihood(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, h: Tensor, W: Tensor, bias: Tensor, gold: Tensor, offset: Tensor | None
    ) -> Tensor:
        """h [N, D], W [V, D], bias [V] and gold [N] give log p(gold) [N]. A constant `offset`
        [N, V] is added to the logits."""
        z = torch.addmm(bias, h, W.T).to(bias.dtype)
        if offset is not None:
            z += offset
        log_p = torch.log_softmax(z, dim=-1, out=z).gather(1, gold[:, None])
        if any(ctx.needs_input_grad):
            error = z.exp_().scatter_(1, gold[:, None], log_p.expm1())  # P - one_hot(gold)
            ctx.save_for_backward(h, W, error.to(h.dtype))
        return log_p[:, 0]

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, g: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        """dlog p / dz is minus the error. Scaling h by g saves scaling the error."""
        h, W, error = ctx.saved_tensors
        g = -g.to(h.dtype)[:, None]
        return g * (error @ W), error.T @ (g * h), (g.T @ error)[0], None, None
