"""Encoders that read their lengths on the host."""

from torch import Tensor
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from sumbook.experiments.fast.transfers import on_host, to_device
from sumbook.nn.batch import Source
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
