"""Recurrent decoders in which attention feeds the recurrence, so they run one step at a time."""

import math

import torch
from torch import Tensor, nn

from sumbook.nn.attention import Attend, DotScore, temporal
from sumbook.nn.cells import ElmanCell, LinearOutputLSTMCell
from sumbook.nn.interface import Decoder, Memory, Readout, State


class StepwiseDecoder(Decoder):
    """The loop over time. A subclass gives `embedding`, `start` and `step`."""

    embedding: nn.Module

    def step(self, y: Tensor, memory: Memory, state: State) -> tuple[Tensor, Tensor, State]:
        """From one embedded word [B, D] to features [B, *], scores [B, 1, S] and the new state."""
        raise NotImplementedError

    def forward(self, previous: Tensor, memory: Memory, state: State) -> Readout:
        features, scores = [], []
        for y in self.embedding(previous).unbind(dim=1):
            feature, score, state = self.step(y, memory, state)
            features.append(feature)
            scores.append(score.squeeze(1))
        return Readout(torch.stack(features, dim=1), torch.stack(scores, dim=1), state)


class RASDecoder(StepwiseDecoder):
    """Attend with the previous state, update the state, then predict from state and context."""

    def __init__(
        self,
        embedding: nn.Module,
        size: int,
        cell: ElmanCell | LinearOutputLSTMCell,
        score: DotScore,
    ):
        super().__init__()
        self.embedding, self.cell, self.score, self.attend = embedding, cell, score, Attend()
        self.first = nn.Parameter(0.3 * torch.randn(cell.parts, 1, size))  # h_0, the first query
        self.width = 2 * size

    def start(self, memory: Memory) -> State:
        return self.first.expand(-1, len(memory.mask), -1).unbind()

    def step(self, y: Tensor, memory: Memory, state: State) -> tuple[Tensor, Tensor, State]:
        h = state[0]
        c, scores = self.attend(self.score(h[:, None], memory), memory)  # α ∝ exp(z_j · h_t-1)
        c = c.squeeze(1)
        state = self.cell(y, c, state)  # h_t = cell(y_t-1, h_t-1, c_t)
        return torch.cat([state[0], c], dim=-1), scores, state  # W4 h_t + W5 c_t


class GRUDecoder(StepwiseDecoder):
    """Attend with the previous state and word, then feed word and context to a GRU."""

    def __init__(
        self, embedding: nn.Module, size: int, hidden: int, score: nn.Module, damp_repeats: bool
    ):
        super().__init__()
        self.embedding, self.score, self.damp_repeats = embedding, score, damp_repeats
        self.attend = Attend()
        self.cell = nn.GRUCell(size + 2 * hidden, hidden)
        self.width = hidden + size + 2 * hidden

    def start(self, memory: Memory) -> State:
        return memory.final[0], torch.full_like(memory.keys[:, None, :, 0], -math.inf)

    def step(self, y: Tensor, memory: Memory, state: State) -> tuple[Tensor, Tensor, State]:
        h, past = state
        scores = self.score(torch.cat([h, y], dim=-1)[:, None], memory)  # [B, 1, S]
        if self.damp_repeats:
            scores, past = temporal(scores, past)
        c, scores = self.attend(scores, memory)
        inputs = torch.cat([y, c.squeeze(1)], dim=-1)
        h = self.cell(inputs, h)  # h_i = GRU(h_i-1, [e_i-1; c_i])
        return torch.cat([h, inputs], dim=-1), scores, (h, past)  # readout(h_i, e_i-1, c_i)


class InputFeedingDecoder(StepwiseDecoder):
    """Luong et al. (2015): LSTM layers, dot attention with the new state, and a tanh layer over
    state and context whose output is both the prediction's input and the next step's."""

    def __init__(self, embedding: nn.Module, size: int, hidden: int, layers: int):
        super().__init__()
        self.embedding, self.score, self.attend = embedding, DotScore(), Attend()
        inputs = [size + hidden] + [hidden] * (layers - 1)
        self.cells = nn.ModuleList(nn.LSTMCell(width, hidden) for width in inputs)
        self.W_c = nn.Linear(2 * hidden, hidden, bias=False)
        self.width = hidden

    def start(self, memory: Memory) -> State:
        h, m = memory.final  # each [B, layers, H]
        return h, m, torch.zeros_like(h[:, 0])

    def step(self, y: Tensor, memory: Memory, state: State) -> tuple[Tensor, Tensor, State]:
        h, m, fed = state
        top, layers = torch.cat([y, fed], dim=-1), []
        for layer, cell in enumerate(self.cells):
            layers.append(cell(top, (h[:, layer], m[:, layer])))
            top = layers[-1][0]
        c, scores = self.attend(self.score(top[:, None], memory), memory)
        fed = self.W_c(torch.cat([c.squeeze(1), top], dim=-1)).tanh()  # h̃ = tanh(W_c [c; h])
        h, m = (torch.stack(part, dim=1) for part in zip(*layers))
        return fed, scores, (h, m, fed)
