"""Encoders, and the ConvNet, that read their lengths on the host."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from sumbook.experiments.fast.transfers import on_host, to_device
from sumbook.nn.batch import Reviews, Source
from sumbook.nn.convnet import ConvLevel, ConvNet
from sumbook.nn.interface import Memory
from sumbook.nn.recurrent_encoders import HierarchicalEncoder, StackedLSTMEncoder


class FastLSTMEncoder(StackedLSTMEncoder):
    def forward(self, x: Tensor, source: Source) -> Memory:
        if (mask := on_host(source).mask).all():  # without padding there is a much faster kernel
            states, (h, m) = self.lstm(x)
        else:
            lengths, order = mask.sum(dim=1).cpu().sort(descending=True)
            order, back = to_device(order, x.device), to_device(order.argsort(), x.device)
            packed, (h, m) = self.lstm(pack_padded_sequence(x[order], lengths, batch_first=True))
            states, _ = pad_packed_sequence(packed, batch_first=True, total_length=x.shape[1])
            states, h, m = states[back], h[:, back], m[:, back]
        return Memory(states, states, source.mask, final=(h.transpose(0, 1), m.transpose(0, 1)))


class FastHierarchicalEncoder(HierarchicalEncoder):
    def most_sentences(self, source: Source) -> int:
        return super().most_sentences(on_host(source))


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
