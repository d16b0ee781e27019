"""A small Transformer, after Vaswani et al. (2017), whose sections the comments name. It is in none
of our five papers. Attention takes the place of every recurrence.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sumbook.nn.attention import Attend, DotScore
from sumbook.nn.batch import Source
from sumbook.nn.interface import Decoder, Memory, Readout, State


class Sizes(NamedTuple):
    width: int  # D, of the embeddings and of every layer
    feed_forward: int
    heads: int
    layers: int
    dropout: float


class MultiHead(nn.Module):
    """Multi-head attention (§3.2). Each head attends on its own, with d of the D units."""

    def __init__(self, D: int, heads: int):
        super().__init__()
        self.heads, self.W_Q, self.W_O = heads, nn.Linear(D, D), nn.Linear(D, D)

    def forward(self, z: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        """Each position of z [B, T, D] reads the keys and values [B, S, D] that `mask` allows."""
        q, k, v = self.split(self.W_Q(z)), self.split(keys), self.split(values)
        found = self.attention(q, k, v, mask)  # [B, heads, T, d]
        return self.W_O(found.transpose(1, 2).flatten(2))  # the heads side by side: [B, T, D]

    def split(self, x: Tensor) -> Tensor:
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2)  # [B, heads, length, d]

    def attention(self, q: Tensor, k: Tensor, v: Tensor, mask: Tensor) -> Tensor:
        scores = q @ k.transpose(2, 3) / math.sqrt(q.shape[-1])  # q·k / √d: [B, heads, T, S]
        return scores.masked_fill(~mask, -math.inf).softmax(dim=-1) @ v


def positions(start: int, x: Tensor) -> Tensor:
    """[T, D]: a code for each position of x [B, T, D], counted from `start` (§3.5)."""
    _, T, D = x.shape
    t, unit = torch.arange(start, start + T, device=x.device), torch.arange(D, device=x.device)
    angle = t[:, None] / 10_000 ** (2 * (unit // 2) / D)
    return torch.where(unit % 2 == 0, angle.sin(), angle.cos())


class Norm(nn.LayerNorm):
    """Layer normalization, at each position: gain · (h - its mean) / its deviation + bias."""

    def __init__(self, D: int, gain: float = 1.0):
        super().__init__(D)
        nn.init.constant_(self.weight, gain)


class FeedForward(nn.Module):
    """Two layers, applied to each position on its own (§3.3)."""

    def __init__(self, D: int, inner: int):
        super().__init__()
        self.W_1, self.W_2 = nn.Linear(D, inner), nn.Linear(inner, D)

    def forward(self, z: Tensor) -> Tensor:
        return self.W_2(self.W_1(z).relu())


class EncoderLayer(nn.Module):
    """Each word reads all the words of the source, and then works on what it found (§3.1)."""

    def __init__(self, sizes: Sizes):
        super().__init__()
        D = sizes.width
        self.W_K, self.W_V = nn.Linear(D, D, bias=False), nn.Linear(D, D)
        self.self_attention = MultiHead(D, sizes.heads)
        self.feed_forward = FeedForward(D, sizes.feed_forward)
        self.norm_1, self.norm_2, self.dropout = Norm(D), Norm(D), nn.Dropout(sizes.dropout)

    def forward(self, h: Tensor, mask: Tensor) -> Tensor:
        z, real = self.norm_1(h), mask[:, None, None]  # [B, 1, 1, S]: no word reads padding
        h = h + self.dropout(self.self_attention(z, self.W_K(z), self.W_V(z), real))
        return h + self.dropout(self.feed_forward(self.norm_2(h)))


class TransformerEncoder(nn.Module):
    """Each of `hints` maps a source to [B, S, D], which is added to the words. As in
    `ArticleEncoder`, a key holds the word before its own, and a value its own word."""

    def __init__(self, sizes: Sizes, hints: Sequence[nn.Module]):
        super().__init__()
        D = sizes.width
        self.hints = nn.ModuleList(hints)
        self.layers = nn.ModuleList(EncoderLayer(sizes) for _ in range(sizes.layers))
        self.first, self.last = Norm(D), Norm(D, gain=0.5)  # or h would drown the words in x
        self.K, self.U = nn.Linear(D, D, bias=False), nn.Linear(D, D)

    def forward(self, x: Tensor, source: Source) -> Memory:
        h = self.first(x + sum(hint(source) for hint in self.hints)) + positions(0, x)
        for layer in self.layers:
            h = layer(h, source.mask)
        h = self.last(h)
        keys = self.K(h) + F.pad(x, (0, 0, 1, -1))  # K h_j + x_j-1
        return Memory(keys, self.U(h) + x, source.mask)  # U h_j + x_j


class DecoderLayer(nn.Module):
    """Each word reads the summary up to itself, then the source, and works on what it found."""

    def __init__(self, sizes: Sizes):
        super().__init__()
        D = sizes.width
        self.W_K, self.W_V = nn.Linear(D, D, bias=False), nn.Linear(D, D)
        self.self_attention = MultiHead(D, sizes.heads)
        self.source_attention = MultiHead(D, sizes.heads)
        self.feed_forward = FeedForward(D, sizes.feed_forward)
        self.dropout = nn.Dropout(sizes.dropout)
        self.norm_1, self.norm_2, self.norm_3 = Norm(D), Norm(D), Norm(D)

    def forward(self, g: Tensor, memory: Memory, cache: Tensor) -> tuple[Tensor, Tensor]:
        """g [B, T, D] has the new words. `cache` [B, t, 2D] has the t earlier words' keys and
        values, and is returned with those of the new words added."""
        z, t = self.norm_1(g), cache.shape[1]
        cache = torch.cat([cache, torch.cat([self.W_K(z), self.W_V(z)], dim=-1)], dim=1)
        keys, values = cache.chunk(2, dim=-1)
        step = torch.arange(cache.shape[1], device=g.device)
        causal = step <= step[t:, None]  # [T, t + T]: no word reads a later one
        g = g + self.dropout(self.self_attention(z, keys, values, causal))

        z, real = self.norm_2(g), memory.mask[:, None, None]
        g = g + self.dropout(self.source_attention(z, memory.keys, memory.values, real))
        return g + self.dropout(self.feed_forward(self.norm_3(g))), cache


class TransformerDecoder(Decoder):
    """The layers, and then one more attention, whose scores are the pointer's. The state is each
    layer's cache, so a step of the search works on its new word alone."""

    def __init__(self, embedding: nn.Module, sizes: Sizes):
        super().__init__()
        D = sizes.width
        self.embedding, self.first, self.last = embedding, Norm(D), Norm(D, gain=0.5)
        self.layers = nn.ModuleList(DecoderLayer(sizes) for _ in range(sizes.layers))
        self.Q, self.score, self.attend = nn.Linear(D, D), DotScore(), Attend()
        self.scale = 3.4 * D**-0.5  # as in `ParallelDecoder`
        self.width = 2 * D

    def start(self, memory: Memory) -> State:
        B, _, D = memory.values.shape
        return (memory.values.new_zeros(B, 0, 2 * D),) * len(self.layers)

    def forward(self, previous: Tensor, memory: Memory, state: State) -> Readout:
        y = self.embedding(previous)
        g, caches = self.first(y) + positions(state[0].shape[1], y), []
        for layer, cache in zip(self.layers, state):
            g, longer = layer(g, memory, cache)
            caches.append(longer)
        g = self.last(g)
        c, scores = self.attend(self.score(self.scale * (self.Q(g) + y), memory), memory)
        return Readout(torch.cat([g, c], dim=-1), scores, tuple(caches))
