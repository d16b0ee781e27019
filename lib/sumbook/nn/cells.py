"""The recurrent cells of Chopra et al. (2016), which match none of PyTorch's stock cells.

A cell reads the previous word y and the context c, each [B, H], and its own state, whose first
part is h. One matrix over [y; h; c] is the paper's three matrices side by side.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from sumbook.nn.interface import State


class ElmanCell(nn.Module):
    parts = 1

    def __init__(self, size: int, activation: Callable[[Tensor], Tensor] = torch.sigmoid):
        super().__init__()
        self.W = nn.Linear(3 * size, size)
        self.activation = activation

    def forward(self, y: Tensor, c: Tensor, state: State) -> State:
        (h,) = state
        return self.update(self.W(torch.cat([y, h, c], dim=-1)), state)  # W1 y + W2 h + W3 c

    def update(self, summed: Tensor, state: State) -> State:
        return (self.activation(summed),)  # h = σ(W1 y + W2 h + W3 c)


class LinearOutputLSTMCell(nn.Module):
    """An LSTM with no tanh between the memory m and the output gate."""

    parts = 2

    def __init__(self, size: int):
        super().__init__()
        self.W = nn.Linear(3 * size, 4 * size)

    def forward(self, y: Tensor, c: Tensor, state: State) -> State:
        h, _ = state
        return self.update(self.W(torch.cat([y, h, c], dim=-1)), state)

    def update(self, summed: Tensor, state: State) -> State:
        (i, g, f, o), (_, m) = summed.chunk(4, dim=-1), state
        m = m * f.sigmoid() + i.sigmoid() * g.tanh()
        return m * o.sigmoid(), m
