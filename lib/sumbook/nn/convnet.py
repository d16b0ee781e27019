"""The two-level ConvNet of Denil et al. (2014), Section 2.

F is a level's number of feature maps. W counts the words of a batch, and N its sentences.
"""

import torch
from torch import Tensor, nn

from sumbook.corpora.reviews import Reviews
from sumbook.corpora.sending import send
from sumbook.nn.embeddings import WordEmbedding
from sumbook.nn.pooling import k_max_pool


class ConvLevel(nn.Module):
    """Turns a sequence of vectors, of any length, into one vector of F·k numbers."""

    def __init__(self, inputs: int, maps: int, width: int, k: int):
        super().__init__()
        self.overhang, self.k, self.size = width - 1, k, maps * k
        self.conv = nn.Conv1d(inputs, maps, width, padding=self.overhang)  # a wide convolution

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        """x [B, S, D] holds B sequences, each padded at its end."""
        place = torch.arange(x.shape[1] + self.overhang, device=x.device)
        x = x * (place[: x.shape[1]] < lengths[:, None])[..., None]  # past its end a filter reads 0
        maps = self.conv(x.transpose(1, 2))  # [B, F, S + w - 1]
        mask = place < lengths[:, None] + self.overhang
        return k_max_pool(maps, mask, self.k).tanh().flatten(1)  # [B, F·k]


def each_sequence(level: ConvLevel, x: Tensor, lengths: Tensor) -> Tensor:
    """Apply a level to sequences that lie end to end in x [Σ lengths, D]: [len(lengths), F·k].

    Sequences of like length go together, so that one long sentence does not pad all the others.
    """
    starts = lengths.cumsum(0) - lengths
    x = nn.functional.pad(x, (0, 0, 0, 1))  # a last row, of zeros, to pad with
    out = x.new_zeros(len(lengths), level.size)
    octaves = lengths.clamp(min=16).log2().ceil()
    for octave in octaves.unique():
        (rows,) = (octaves == octave).nonzero(as_tuple=True)
        place = torch.arange(max(int(lengths[rows].max()), 1), device=lengths.device)
        index = (starts[rows, None] + place).where(place < lengths[rows, None], len(x) - 1)
        rows, index, own = (send(part, x.device) for part in (rows, index, lengths[rows]))
        out[rows] = level(nn.functional.embedding(index, x), own).to(out.dtype)
    return out


class ConvNet(nn.Module):
    def __init__(self, embedding: WordEmbedding, sentence: ConvLevel, document: ConvLevel):
        super().__init__()
        self.embedding, self.sentence, self.document = embedding, sentence, document
        self.output = nn.Linear(document.size, 2)

    def embed_sentences(self, e: Tensor, lengths: Tensor) -> Tensor:
        """From word embeddings e [W, D] to sentence embeddings s [N, F·k]."""
        return each_sequence(self.sentence, e, lengths)

    def classify(self, s: Tensor, sizes: Tensor) -> Tensor:
        """From sentence embeddings s to each review's logits [B, 2]."""
        return self.output(each_sequence(self.document, s, sizes))

    def forward(self, batch: Reviews) -> tuple[Tensor, Tensor]:
        """Each review's cross-entropy, and its one prediction: what the loop trains on."""
        words, labels = (send(x, self.output.bias.device) for x in (batch.words, batch.labels))
        s = self.embed_sentences(self.embedding(words), batch.lengths)
        logits = self.classify(s, batch.sizes)
        losses = nn.functional.cross_entropy(logits, labels, reduction="none")
        return losses, torch.ones_like(losses)
