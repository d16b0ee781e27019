"""Training batches, made straight from a prepared corpus's arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from sumbook.corpora.prepared import Pairs
from sumbook.corpora.texts import Texts
from sumbook.nn.batch import Batch, Source
from sumbook.text.vocabulary import END, PAD, UNK

LACKED = -1


class RowNumbers(Sequence[int]):
    """Stands in for `Pairs` that have no features. Making each pair in Python takes longer than a
    fast GPU needs to train on it, so `collate` makes a whole batch at once, from its rows' numbers.
    """

    def __init__(self, pairs: Pairs):
        self.split, self.lengths, self.V = pairs.split, pairs.lengths, len(pairs.vocabulary)
        sources, targets, ids = self.split.sources, self.split.targets, pairs.vocabulary.ids
        self.source_ids, self.target_ids = _numbers(sources, ids), _numbers(targets, ids)
        self.as_source = _numbers(targets, {word: n for n, word in enumerate(sources.words)})

    def __len__(self) -> int:
        return len(self.split)

    def __getitem__(self, row: Any) -> Any:
        return row

    def collate(self, rows: list[int]) -> Batch:
        """The same as `collate([pairs[row] for row in rows])`."""
        places, real = _places(self.split.sources, rows)
        source = self.split.sources.tokens[places]
        words = self._with_positions(self.source_ids[source], source, source, real)
        sentence = self.split.sentence[places].astype(np.int64) * real

        places, written = _places(self.split.targets, rows)
        target = self.split.targets.tokens[places]
        target = self._with_positions(self.target_ids[target], self.as_source[target], source, real)
        target = np.pad(np.where(written, target, PAD), [(0, 0), (0, 1)], constant_values=PAD)
        target[np.arange(len(rows)), written.sum(axis=1)] = END

        ids = torch.from_numpy(np.where(real, words, PAD))
        features = ids.new_zeros(*real.shape, 0)
        whole = Source(ids, ids != PAD, torch.from_numpy(sentence), features)
        return Batch(whole, torch.from_numpy(target))

    def _with_positions(
        self, ids: np.ndarray, tokens: np.ndarray, source: np.ndarray, real: np.ndarray
    ) -> np.ndarray:
        """Name each word that the vocabulary lacks as `Vocabulary.encode` does."""
        rows, _ = lacked = (ids == LACKED).nonzero()
        same = (source[rows] == tokens[lacked][:, None]) & real[rows]
        ids[lacked] = np.where(same.any(axis=1), self.V + same.argmax(axis=1), UNK)
        return ids


def _numbers(texts: Texts, numbering: dict[str, int]) -> np.ndarray:
    return np.array([numbering.get(word, LACKED) for word in texts.words], dtype=np.int64)


def _places(texts: Texts, rows: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Where each token of these rows lies [B, longest], and which of them are not padding."""
    lengths, ends = texts.lengths[rows, None], texts.ends[rows, None]
    position = np.arange(lengths.max())
    real = position < lengths
    return (ends - lengths + position) * real, real
