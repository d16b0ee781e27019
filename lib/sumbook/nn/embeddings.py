"""From ids to vectors."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from sumbook.nn.batch import Source
from sumbook.text.vocabulary import UNK


class WordEmbedding(nn.Embedding):
    """A table [V, D] with dropout. Any id past its end is read as the unknown word."""

    def __init__(self, words: int, size: int, dropout: float = 0.0, scale: float = 0.1):
        super().__init__(words, size)
        self.dropout = nn.Dropout(dropout)
        nn.init.normal_(self.weight, std=scale)

    def forward(self, ids: Tensor) -> Tensor:
        return self.dropout(super().forward(ids.where(ids < self.num_embeddings, UNK)))


class CopyAwareEmbedding(nn.Module):
    """The decoder's input after a pointer: a copied word comes from the source's table."""

    def __init__(self, target: WordEmbedding, source: WordEmbedding):
        super().__init__()
        self.target, self.source = target, source

    def forward(self, ids: Tensor) -> Tensor:
        generated = (ids < self.target.num_embeddings)[..., None]
        return torch.where(generated, self.target(ids), self.source(ids))


class FeatureEmbedding(nn.Module):
    """Appends one small embedding per linguistic feature to each word's embedding."""

    def __init__(self, classes: Sequence[int], sizes: Sequence[int]):
        super().__init__()
        self.tables = nn.ModuleList(WordEmbedding(n, size) for n, size in zip(classes, sizes))
        self.width = sum(sizes)

    def forward(self, x: Tensor, features: Tensor) -> Tensor:
        tags = [table(features[..., i]) for i, table in enumerate(self.tables)]
        return torch.cat([x, *tags], dim=-1)  # [B, S, D + width]


class Tags(nn.Module):
    """The same features as one vector [B, S, D], for a model whose width is fixed."""

    def __init__(self, classes: Sequence[int], size: int):
        super().__init__()
        self.tables = nn.ModuleList(WordEmbedding(n, size, scale=0.05) for n in classes)

    def forward(self, source: Source) -> Tensor:
        tags = [table(source.features[..., i]) for i, table in enumerate(self.tables)]
        return torch.stack(tags).sum(dim=0)
