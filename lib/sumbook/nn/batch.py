"""From tokens to the tensors that a model reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from sumbook.text.reading import Tokens
from sumbook.text.vocabulary import END, PAD, Vocabulary


@dataclass(frozen=True)
class Pair:
    """One source and its summary, as ids."""

    source: np.ndarray  # [S, 2 + features]: word id, sentence number, feature ids
    target: np.ndarray  # [T], ending in END

    def __len__(self) -> int:
        return len(self.source)


def encode(
    source: Tokens,
    target: Sequence[str],
    vocabulary: Vocabulary,
    features: Callable[[list[str]], list[list[int]]] | None,
) -> Pair:
    columns = [vocabulary.encode(source.words, source.words), source.sentence]
    columns += features(source.words) if features else []
    summary = [*vocabulary.encode(target, source.words), END]
    return Pair(np.array(columns, dtype=np.int32).T, np.array(summary, dtype=np.int32))


class Source(NamedTuple):
    words: Tensor  # [B, S]; ids past the vocabulary name unknown words by their position
    mask: Tensor  # [B, S], True on real tokens
    sentence: Tensor  # [B, S]: the sentence that holds each word
    features: Tensor  # [B, S, 4], or [B, S, 0] for a model without them


class Batch(NamedTuple):
    source: Source
    target: Tensor  # [B, T], ending in END, then PAD


def collate(pairs: Sequence[Pair], device: torch.device | str = "cpu") -> Batch:
    """Pad the pairs to one length, and stack them."""
    source = _pad([pair.source for pair in pairs]).to(device)
    target = _pad([pair.target for pair in pairs]).to(device)
    words, sentence, features = source[..., 0], source[..., 1], source[..., 2:]
    return Batch(Source(words, words != PAD, sentence, features), target)


def _pad(rows: Sequence[np.ndarray]) -> Tensor:
    padded = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), PAD, dtype=np.int64)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return torch.from_numpy(padded)


class Reviews(NamedTuple):
    """A classifier's batch. It holds no padding: its W words lie end to end, in N sentences."""

    words: Tensor  # [W]
    lengths: Tensor  # [N]: the words in each sentence
    sizes: Tensor  # [B]: the sentences in each review
    labels: Tensor  # [B]
