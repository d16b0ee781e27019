"""The ConvNet, with less padding, and with its lengths kept on the host."""

import torch
from torch import Tensor, nn

from sumbook.experiments.fast.transfers import to_device
from sumbook.nn.batch import Reviews
from sumbook.nn.convnet import ConvLevel, ConvNet


class FastConvNet(ConvNet):
    def forward(self, batch: Reviews) -> tuple[Tensor, Tensor]:
        words, labels = (to_device(x, self.output.bias.device) for x in (batch.words, batch.labels))
        return super().forward(batch._replace(words=words, labels=labels))

    def each_sequence(self, level: ConvLevel, x: Tensor, lengths: Tensor) -> Tensor:
        """Sequences of like length go together, so that one long one does not pad the others."""
        starts = lengths.cumsum(0) - lengths
        x = nn.functional.pad(x, (0, 0, 0, 1))  # a last row, of zeros, to pad with
        out = x.new_zeros(len(lengths), level.size)
        buckets = lengths.clamp(min=16).log2().ceil()
        for bucket in buckets.unique():
            (rows,) = (buckets == bucket).nonzero(as_tuple=True)
            place = torch.arange(max(int(lengths[rows].max()), 1), device=lengths.device)
            index = (starts[rows, None] + place).where(place < lengths[rows, None], len(x) - 1)
            rows, index, sizes = (
                to_device(part, x.device) for part in (rows, index, lengths[rows])
            )
            out[rows] = level(nn.functional.embedding(index, x), sizes).to(out.dtype)
        return out
