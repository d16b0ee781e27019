"""The two-level ConvNet of Denil et al. (2014), Section 2.

F is a level's number of feature maps. W counts the words of a batch, and N its sentences.
"""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from sumbook.nn.batch import Reviews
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


class ConvNet(nn.Module):
    def __init__(self, embedding: WordEmbedding, sentence: ConvLevel, document: ConvLevel):
        super().__init__()
        self.embedding, self.sentence, self.document = embedding, sentence, document
        self.output = nn.Linear(document.size, 2)

    def each_sequence(self, level: ConvLevel, x: Tensor, lengths: Tensor) -> Tensor:
        """Apply a level to sequences that lie end to end in x [Σ lengths, D]."""
        padded = pad_sequence(list(x.split(lengths.tolist())), batch_first=True)  # [B, S, D]
        return level(nn.functional.pad(padded, (0, 0, 0, 1)), lengths)  # so that S is never 0

    def embed_sentences(self, e: Tensor, lengths: Tensor) -> Tensor:
        """From word embeddings e [W, D] to sentence embeddings s [N, F·k]."""
        return self.each_sequence(self.sentence, e, lengths)

    def classify(self, s: Tensor, sizes: Tensor) -> Tensor:
        """From sentence embeddings s to each review's logits [B, 2]."""
        return self.output(self.each_sequence(self.document, s, sizes))

    def forward(self, batch: Reviews) -> tuple[Tensor, Tensor]:
        """Each review's cross-entropy, and its one prediction: what the loop trains on."""
        s = self.embed_sentences(self.embedding(batch.words), batch.lengths)
        logits = self.classify(s, batch.sizes)
        losses = nn.functional.cross_entropy(logits, batch.labels, reduction="none")
        return losses, torch.ones_like(losses)
