"""Encoders without recurrence. Each takes the embedded source x [B, S, D]."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sumbook.nn.batch import Source
from sumbook.nn.interface import Memory


def one_vector(vector: Tensor) -> Memory:
    """A memory that holds the whole source in a single vector [B, *]."""
    slot = vector[:, None]
    return Memory(slot, slot, slot.new_ones(len(slot), 1, dtype=torch.bool))


class NoEncoder(nn.Module):
    """Ignores the source, which leaves a plain language model."""

    def forward(self, x: Tensor, source: Source) -> Memory:
        return one_vector(x.new_zeros(len(x), 0))


class BagOfWords(nn.Module):
    """The mean of the source's embeddings."""

    def forward(self, x: Tensor, source: Source) -> Memory:
        real = source.mask[..., None]
        return one_vector((x * real).sum(dim=1) / real.sum(dim=1))  # (1/M) Σ_j x_j


class ConvolutionalEncoder(nn.Module):
    """Layers of convolution, pairwise max and tanh, then the maximum over what is left.

    The filters could absorb `scale`, so it changes only the training. Without it, Adam's steps at
    a high rate saturate every tanh, and all sources get the same vector.
    """

    def __init__(self, size: int, layers: int, half_width: int, scale: float = 1.0):
        super().__init__()
        self.scale = scale
        self.layers = nn.ModuleList(
            nn.Conv1d(size, size, 2 * half_width + 1, padding=half_width) for _ in range(layers)
        )
        for weights in self.parameters():  # so that the start is the same at any scale
            weights.data /= scale

    def forward(self, x: Tensor, source: Source) -> Memory:
        u, real = x.transpose(1, 2), source.mask[:, None]  # [B, D, S], [B, 1, S]
        for convolution in self.layers:
            c = self.scale * convolution(u * real)
            c = c.masked_fill(~real, -math.inf)  # padding never wins a max
            u = F.max_pool1d(c, 2, ceil_mode=True).tanh()  # tanh max(c_2j-1, c_2j)
            real = real[..., ::2]
        return one_vector(u.masked_fill(~real, -math.inf).amax(dim=-1))  # max_j u_j


class WideConvolutionalEncoder(nn.Module):
    """The convolution of Rush's own code, which is not the one that the paper prints. It has ReLU
    for tanh, pools pairs once, and ends in a linear layer. `scale` is as above."""

    def __init__(self, size: int, filters: int, output: int, half_width: int, scale: float = 1.0):
        super().__init__()
        self.scale = scale
        self.layers = nn.ModuleList(
            nn.Conv1d(inputs, filters, 2 * half_width + 1, padding=half_width)
            for inputs in (size, filters, filters)
        )
        self.last = nn.Linear(filters, output)
        for weights in self.parameters():
            if weights.dim() > 1:  # PyTorch's own start would shrink the signal at every ReLU
                nn.init.kaiming_uniform_(weights)
            weights.data /= scale

    def forward(self, x: Tensor, source: Source) -> Memory:
        def convolve(layer: int, u: Tensor, real: Tensor) -> Tensor:
            return (self.scale * self.layers[layer](u)).masked_fill(~real, -math.inf)

        real = source.mask[:, None]  # [B, 1, S]
        c = convolve(0, x.transpose(1, 2) * real, real)
        u, real = F.max_pool1d(c, 2, ceil_mode=True).relu(), real[..., ::2]  # padding is 0 again
        u = convolve(1, u, real).relu()
        return one_vector(self.scale * self.last(convolve(2, u, real).amax(dim=-1)))


class SmoothedEncoder(nn.Module):
    """For attention: the keys are the bare embeddings, the values their sums over a window."""

    def __init__(self, half_width: int):
        super().__init__()
        self.Q = half_width

    def forward(self, x: Tensor, source: Source) -> Memory:
        position = torch.arange(x.shape[1], device=x.device)
        window = (position[:, None] - position).abs() <= self.Q  # [S, S]
        x = x * source.mask[..., None]  # the window sees zeros past both ends
        x_bar = window.to(x.dtype) @ x / self.Q  # 2Q+1 terms over Q, as the paper prints it
        return Memory(keys=x, values=x_bar, mask=source.mask)


class PositionalEncoder(nn.Module):
    """For attention: the keys are a convolution over words and their positions, and the values
    are the bare embeddings. With `positions=0` the keys see the words alone."""

    def __init__(self, size: int, positions: int, width: int):
        super().__init__()
        self.l = nn.Parameter(0.2 * torch.randn(positions, size)) if positions else None
        self.B = nn.Conv1d(size, size, width, padding="same", bias=False)

    def forward(self, x: Tensor, source: Source) -> Memory:
        a = x if self.l is None else x + self.l[: x.shape[1]]  # a_j = x_j + l_j
        a = a * source.mask[..., None]  # the dummy words at both ends are zeros
        z = self.B(a.transpose(1, 2)).transpose(1, 2)  # z_j = Σ_r a_j+r · B_r
        return Memory(keys=z.contiguous(), values=x, mask=source.mask)


class ScaledKeys(nn.Module):
    """Another encoder, with its keys multiplied by a constant.

    Where a matrix lies between the words and the scores it could absorb the constant, so the model
    is the same. Only the training differs. Adam moves each of that matrix's weights by about the
    learning rate, and an unscaled score sums thousands of such moves. The softmax then locks on to
    one word within a few steps, and almost no gradient is left to free it.
    """

    def __init__(self, encoder: nn.Module, scale: float):
        super().__init__()
        self.encoder, self.scale = encoder, scale

    def forward(self, x: Tensor, source: Source) -> Memory:
        memory = self.encoder(x, source)
        return memory._replace(keys=self.scale * memory.keys)
