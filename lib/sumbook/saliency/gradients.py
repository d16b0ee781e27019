"""Gradient times input, for any model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Turn dropout off, then put each part of the model back in the mode that it had."""
    modes = {module: module.training for module in model.modules()}
    model.eval()
    try:
        yield
    finally:
        for module, mode in modes.items():
            module.training = mode


@torch.enable_grad()
def gradient(loss: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """dL/dx. Rows of a batch do not affect each other, so one pass over their summed losses
    serves them all. Unlike `backward`, this leaves the weights' own gradients alone."""
    x = x.detach().requires_grad_()
    return torch.autograd.grad(loss(x).sum(), x, materialize_grads=True)[0]


def gradient_times_input(loss: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """(dL/dx_i) · x_i for each vector x_i in x [..., D]: how fast the loss grows with x_i."""
    return (gradient(loss, x) * x.detach()).sum(dim=-1)
