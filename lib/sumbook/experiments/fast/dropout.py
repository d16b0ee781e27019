"""Dropout, with cheaper random numbers."""

import torch
from torch import Tensor, nn


class FastDropout(nn.Dropout):
    """On a CPU, PyTorch's dropout draws a random number for each unit, which took a tenth of a
    training step. This cuts each 64-bit draw into four, so `p` is rounded to a multiple of 2⁻¹⁶."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.p and x.is_cpu):
            return super().forward(x)
        draws = x.new_empty(x.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        dropped = min(round(self.p * 2**16), 2**16 - 1)  # of the values that 16 bits can take
        kept = draws.view(torch.int16)[: x.numel()].view(x.shape).to(torch.float32, copy=True)
        return x * kept.ge_(dropped - 2**15).mul_(2**16 / (2**16 - dropped)).to(x.dtype)
