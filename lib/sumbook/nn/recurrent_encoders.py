"""Recurrent encoders. Each takes the embedded source x [B, S, D]."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from sumbook.corpora.pairs import Source
from sumbook.corpora.sending import send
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
        if source.on_host.mask.all():  # without padding, PyTorch has a much faster kernel
            states, (h, m) = self.lstm(x)
        else:
            lengths, order = source.on_host.mask.sum(dim=1).cpu().sort(descending=True)
            order, back = send(order, x.device), send(order.argsort(), x.device)
            packed, (h, m) = self.lstm(pack_padded_sequence(x[order], lengths, batch_first=True))
            states, _ = pad_packed_sequence(packed, batch_first=True, total_length=x.shape[1])
            states, h, m = states[back], h[:, back], m[:, back]
        return Memory(states, states, source.mask, final=(h.transpose(0, 1), m.transpose(0, 1)))

    @torch.no_grad()
    def start_transparent(self) -> None:
        """Start each layer's last D units as a wire for the current word's embedding: input and
        output gates open, forget gate shut. Training is free to change that."""
        H = self.lstm.hidden_size
        D = min(self.lstm.input_size, H)
        for layer in range(self.lstm.num_layers):
            weight = getattr(self.lstm, f"weight_ih_l{layer}").view(4, H, -1)  # i, f, g, o
            bias = getattr(self.lstm, f"bias_ih_l{layer}").view(4, H)
            weight[2, -D:, -D:].diagonal().add_(1.5)
            bias[:, -D:] += bias.new_tensor([[2.0], [-2.0], [0.0], [2.0]])


class BiGRU(nn.Module):
    """[forward state; backward state] at each position. The backward GRU reads each row reversed
    within its own length, so in both directions padding comes last and changes nothing."""

    def __init__(self, size: int, hidden: int):
        super().__init__()
        self.forwards = nn.GRU(size, hidden, batch_first=True)
        self.backwards = nn.GRU(size, hidden, batch_first=True)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        B, S = mask.shape
        rows = torch.arange(B, device=x.device)[:, None]
        mirror = (mask.sum(dim=1, keepdim=True) - 1 - torch.arange(S, device=x.device)) % S
        ahead, _ = self.forwards(x)
        behind, _ = self.backwards(x[rows, mirror])
        return torch.cat([ahead, behind[rows, mirror]], dim=-1)  # [B, S, 2H]

    @torch.no_grad()
    def start_transparent(self, size: int) -> None:
        """Start the last `size` units as a wire for the current word's embedding, with the update
        gate mostly open. Training is free to change that."""
        H = self.backwards.hidden_size
        size = min(size, H)
        weight, _, bias, _ = self.backwards.parameters()  # their gates are r, z, n
        weight.view(3, H, -1)[2, -size:, :size].diagonal().add_(1.5)
        bias.view(3, H)[1, -size:] -= 2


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
        n = torch.arange(int(source.on_host.sentence.max()) + 1, device=x.device)
        holds = (source.sentence[:, None] == n[:, None]) & source.mask[:, None]  # [B, N, S]
        means = holds.to(x.dtype) @ memory.values / holds.sum(dim=-1, keepdim=True).clamp(min=1)
        states = self.gru(means, holds.any(dim=-1))  # [B, N, 2H]
        where = self.position(n.clamp(max=self.position.num_embeddings - 1))
        keys = self.U(torch.cat([states, where.expand(len(x), -1, -1)], dim=-1))
        return memory._replace(sentence_keys=keys, sentence=source.sentence)
