"""An LSTM decoder whose attention feeds only the output layer, so all steps run in one call."""

import torch
from torch import Tensor, nn

from sumbook.nn.attention import Attend, DotScore
from sumbook.nn.interface import Decoder, Memory, Readout, State
from sumbook.nn.recurrent_encoders import stacked_lstm


class StackedLSTMDecoder(Decoder):
    """`keys` and `values` say which units of the top layer, in encoder and decoder alike, choose
    the attention weights and which carry the content. With `keys=None` there is no attention."""

    def __init__(
        self,
        embedding: nn.Module,
        size: int,
        hidden: int,
        layers: int,
        dropout: float,
        keys: slice | None,
        values: slice,
    ):
        super().__init__()
        self.embedding, self.keys, self.values = embedding, keys, values
        self.score, self.attend = DotScore(), Attend()
        self.lstm = stacked_lstm(size, hidden, layers, dropout)
        self.width = len(range(hidden)[values]) * (2 if keys else 1)

    def start(self, memory: Memory) -> State:
        return memory.final  # the encoder's h and m, each [B, layers, H]

    def forward(self, previous: Tensor, memory: Memory, state: State) -> Readout:
        h, m = (part.transpose(0, 1).contiguous() for part in state)
        hy, (h, m) = self.lstm(self.embedding(previous), (h, m))  # [B, T, H]
        state = h.transpose(0, 1), m.transpose(0, 1)
        if self.keys is None:
            return Readout(hy, None, state)
        hx = memory.values
        memory = memory._replace(keys=hx[..., self.keys], values=hx[..., self.values])
        scores = self.score(hy[..., self.keys], memory)  # kx_j · ky_t
        c, scores = self.attend(scores, memory)  # Σ_j a_t(j) vx_j
        return Readout(torch.cat([hy[..., self.values], c], dim=-1), scores, state)  # Wh vy + Wc c
