"""The output layer's loss and its gradient, by hand: the costliest lines of a training step.

It equals `(h @ W.T + bias).log_softmax(-1)[range(N), gold]`. Left to autograd, that line fills four
[N, V] matrices, each too large for the cache. This fills one, a few rows at a time.
"""

from typing import Any

import torch
from torch import Tensor

LOGITS_AT_ONCE = 4_000_000  # on a CPU: 16 MB, which stays in the cache between the passes over it


class LogLikelihood(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, h: Tensor, W: Tensor, bias: Tensor, gold: Tensor, offset: Tensor | None
    ) -> Tensor:
        """h [N, D], W [V, D], bias [V] and gold [N] give log p(gold) [N]. A constant `offset`
        [N, V] is added to the logits."""
        size = max(LOGITS_AT_ONCE // len(W) if h.is_cpu else len(h), 1)
        log_p, errors = bias.new_empty(len(h), 1), []
        for start in range(0, len(h), size):
            rows = slice(start, start + size)
            z = torch.addmm(bias, h[rows], W.T).to(bias.dtype)
            if offset is not None:
                z += offset[rows]
            torch.log_softmax(z, dim=-1, out=z)
            log_p[rows] = z.gather(1, gold[rows, None])
            z.exp_().scatter_(1, gold[rows, None], log_p[rows].expm1())  # P - one_hot(gold)
            errors.append(z.to(h.dtype))
        ctx.save_for_backward(h, W, *errors)
        return log_p[:, 0]

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, g: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        """dlog p / dz is minus the error. Scaling h by g saves scaling the errors."""
        h, W, *errors = ctx.saved_tensors
        sizes, g = [len(error) for error in errors], -g.to(h.dtype)[:, None]
        d_h = g * torch.cat([error @ W for error in errors])
        d_W, d_bias = torch.zeros_like(W), torch.zeros_like(W[:, 0])
        for error, g_h, g_rows in zip(errors, (g * h).split(sizes), g.split(sizes)):
            d_W.addmm_(error.T, g_h)
            d_bias.addmv_(error.T, g_rows[:, 0])
        return d_h, d_W, d_bias, None, None
