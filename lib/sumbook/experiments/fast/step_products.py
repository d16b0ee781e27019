"""A matrix product that a recurrence takes at every step, with one gradient for all the steps."""

from typing import Any

import torch
from torch import Tensor


class StepProducts:
    """Call t gives `offsets[t] + x @ W`. W is a matrix, or a batch of them.

    Autograd would work out W's gradient at each of the T steps, and add them up. Here the steps
    see W as a constant, and its gradient Σ_t x_tᵀ g_t is one large product, taken at the end.
    """

    def __init__(self, W: Tensor, offsets: Tensor):
        self.W, self.inputs = W.detach(), list[Tensor]()
        whole = _GradientOfAllSteps.apply(W, offsets, self.inputs)
        # Unlike those of `unbind`, these pieces may be added to in place, which saves a copy each.
        self.offsets = whole.flatten(0, 1).unsafe_chunk(len(offsets))

    def __call__(self, x: Tensor) -> Tensor:
        out = self.offsets[len(self.inputs)]
        self.inputs.append(x.detach())
        return out.addmm_(x, self.W) if self.W.dim() == 2 else out.baddbmm_(x, self.W)


class _GradientOfAllSteps(torch.autograd.Function):
    """It copies the offsets. Their gradient is g_t, and it arrives when every step has its own."""

    @staticmethod
    def forward(ctx: Any, W: Tensor, offsets: Tensor, inputs: list[Tensor]) -> Tensor:
        ctx.inputs = inputs
        return offsets.to(W.dtype, copy=True, memory_format=torch.contiguous_format)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, g: Tensor) -> tuple[Tensor, Tensor, None]:
        steps_as_rows = g.movedim(0, -3).flatten(-3, -2)
        return torch.cat(ctx.inputs, dim=-2).mT @ steps_as_rows, g, None
