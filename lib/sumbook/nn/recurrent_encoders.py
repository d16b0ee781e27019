"""Recurrent encoders. Each takes the embedded source x [B, S, D]."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from sumbook.nn.batch import Source
from sumbook.nn.embeddings import FeatureEmbedding, WordEmbedding
from sumbook.nn.interface import Memory


def stacked_lstm(size: int, hidden: int, layers: int, dropout: float) -> nn.LSTM:
    """Dropout acts between layers and never on the recurrence, as in Zaremba et al. (2014)."""
    return nn.LSTM(size, hidden, layers, batch_first=True, dropout=dropout if layers > 1 else 0)


class StackedLSTMEncoder(nn.Module):
    """One-way LSTM layers. The final state is the one at each source's last real token."""

    def __init__(self, size: int, hidden: int, layers: int, dropout: float = 0.0):
        super().__init__()
        self.lstm = stacked_lstm(size, hidden, layers, dropout)

    def forward(self, x: Tensor, source: Source) -> Memory:
        lengths = source.mask.sum(dim=1).cpu()
        packed = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
        packed, (h, m) = self.lstm(packed)  # each row stops at its own length
        states, _ = pad_packed_sequence(packed, batch_first=True, total_length=x.shape[1])
        return Memory(states, states, source.mask, final=(h.transpose(0, 1), m.transpose(0, 1)))


class Bidirectional(nn.Module):
    """[forward state; backward state] at each position. The backward layer reads each row reversed
    within its own length, so in both directions padding comes last and changes nothing."""

    def __init__(self, layer: type[nn.GRU | nn.LSTM], size: int, hidden: int):
        super().__init__()
        self.forwards = layer(size, hidden, batch_first=True)
        self.backwards = layer(size, hidden, batch_first=True)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        B, S = mask.shape
        rows = torch.arange(B, device=x.device)[:, None]
        mirror = (mask.sum(dim=1, keepdim=True) - 1 - torch.arange(S, device=x.device)) % S
        (ahead, _), (behind, _) = self.forwards(x), self.backwards(x[rows, mirror])
        return torch.cat([ahead, behind[rows, mirror]], dim=-1)  # [B, S, 2H]


class BiGRU(Bidirectional):
    forwards: nn.GRU
    backwards: nn.GRU

    def __init__(self, size: int, hidden: int):
        super().__init__(nn.GRU, size, hidden)


class BiGRUEncoder(nn.Module):
    """A bidirectional GRU over words, or over words with their features appended."""

    def __init__(self, size: int, hidden: int, attention: int, features: FeatureEmbedding | None):
        super().__init__()
        self.features = features
        self.gru = BiGRU(size + (features.width if features else 0), hidden)
        self.U = nn.Linear(2 * hidden, attention)
        self.W_0 = nn.Linear(hidden, hidden)

    def forward(self, x: Tensor, source: Source) -> Memory:
        if self.features:
            x = self.features(x, source.features)
        hd = self.gru(x, source.mask)  # [B, S, 2H]
        _, whole_source = hd[:, 0].chunk(2, dim=-1)  # the backward GRU ends on the first word
        h_0 = self.W_0(whole_source).tanh()
        return Memory(keys=self.U(hd), values=hd, mask=source.mask, final=(h_0,))


class HierarchicalEncoder(nn.Module):
    """Adds a second bidirectional GRU, over sentences, to a word-level encoder. A sentence's
    input is the mean of its words' states. Sentences past `positions` share the last position."""

    def __init__(self, words: BiGRUEncoder, hidden: int, attention: int, positions: int = 64):
        super().__init__()
        self.words = words
        self.gru = BiGRU(2 * hidden, hidden)
        self.position = WordEmbedding(positions, hidden // 4 + 1)
        self.U = nn.Linear(2 * hidden + self.position.embedding_dim, attention)

    def forward(self, x: Tensor, source: Source) -> Memory:
        memory = self.words(x, source)
        n = torch.arange(self.most_sentences(source), device=x.device)
        holds = (source.sentence[:, None] == n[:, None]) & source.mask[:, None]  # [B, N, S]
        means = holds.to(x.dtype) @ memory.values / holds.sum(dim=-1, keepdim=True).clamp(min=1)
        states = self.gru(means, holds.any(dim=-1))  # [B, N, 2H]
        where = self.position(n.clamp(max=self.position.num_embeddings - 1))
        keys = self.U(torch.cat([states, where.expand(len(x), -1, -1)], dim=-1))
        return memory._replace(sentence_keys=keys, sentence=source.sentence)

    def most_sentences(self, source: Source) -> int:
        return int(source.sentence.max()) + 1
