"""What passes between the parts of a summarizer.

x      = embedding(source)                  [B, S, D]
memory = encoder(x, source)                 once per source
state  = decoder.start(memory)
out    = decoder(previous, memory, state)   all T steps in training, one at a time in search
"""

from typing import NamedTuple

from torch import Tensor, nn

State = tuple[Tensor, ...]  # batch first, so that the search can reorder it


class Memory(NamedTuple):
    """An encoded source."""

    keys: Tensor  # [B, S, *]: what attention compares with its query
    values: Tensor  # [B, S, *]: what attention averages
    mask: Tensor  # [B, S]
    final: State = ()  # a recurrent encoder's last state
    sentence_keys: Tensor | None = None  # [B, N, *] for N sentences
    sentence: Tensor | None = None  # [B, S]: the sentence that holds each word

    def rows(self, kept: Tensor | slice) -> "Memory":
        """The memory of some of the inputs."""
        by_sentence = (x if x is None else x[kept] for x in (self.sentence_keys, self.sentence))
        final = tuple(part[kept] for part in self.final)
        return Memory(self.keys[kept], self.values[kept], self.mask[kept], final, *by_sentence)


class Readout(NamedTuple):
    """What a decoder offers the output layer."""

    features: Tensor  # [B, T, *]
    scores: Tensor | None  # [B, T, S]: attention before its softmax, -inf on padding
    state: State


class Candidates(NamedTuple):
    """What each input may be summarized with, as C columns: the frequent words, then its own."""

    frequent: int
    words: Tensor  # [B, C]: the id in each column
    real: Tensor  # [B, C]: False on padding and on a word that an earlier column holds
    source: Tensor  # [B, S]: the column of each source word

    def rows(self, kept: Tensor) -> "Candidates":
        return Candidates(self.frequent, self.words[kept], self.real[kept], self.source[kept])


class Decoder(nn.Module):
    width: int  # of `Readout.features`

    def start(self, memory: Memory) -> State:
        raise NotImplementedError

    def forward(self, previous: Tensor, memory: Memory, state: State) -> Readout:
        """Read the words `previous` [B, T]. Step t may use only the words up to t."""
        raise NotImplementedError
