"""The large-vocabulary trick (LVT): which words the softmax covers.

Ids are in order of frequency, so the n most frequent target words are the ids below n.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sumbook.nn.base_summarizer import BaseSummarizer
from sumbook.nn.batch import Source
from sumbook.nn.interface import Candidates
from sumbook.nn.occurrences import occurrences
from sumbook.text.vocabulary import PAD, SPECIALS, UNK


class Shortlist(nn.Module):
    """Lists `size` words for each training batch (None: all V). With `expand`, each source word
    brings its nearest neighbour along."""

    neighbour: Tensor | None

    def __init__(self, vocabulary: int, target_vocabulary: int, size: int | None, expand: bool):
        super().__init__()
        self.V, self.size = target_vocabulary, size
        self.register_buffer("neighbour", torch.arange(vocabulary) if expand else None)

    def find_neighbours(self, vectors: Tensor) -> None:
        """For each word, the other target word whose vector is closest by cosine."""
        unit = F.normalize(vectors, dim=-1)
        nearest = []
        for ids in torch.arange(len(unit), device=unit.device).split(1024):
            cosine = unit[ids] @ unit[: self.V].T
            target = torch.arange(self.V, device=unit.device)
            barred = (ids[:, None] == target) | (target < len(SPECIALS))
            nearest.append(cosine.masked_fill(barred, -2).argmax(dim=-1))
        self.neighbour = torch.cat(nearest).where(unit.any(dim=-1), PAD)

    def neighbours_of(self, words: Tensor) -> Tensor:
        assert self.neighbour is not None
        return self.neighbour[words]

    def source_words(self, source: Source) -> Tensor:
        """Each source's word ids [B, S], followed by their neighbours if the list is expanded."""
        if self.neighbour is None:
            return source.words
        known = source.words.where(source.words < len(self.neighbour), PAD)
        return torch.cat([source.words, self.neighbours_of(known).where(known != PAD, PAD)], dim=1)

    def forward(self, source: Source, gold: Tensor) -> Tensor:
        """[V], True for the words that a batch must list: those of its sources and summaries."""
        wanted = torch.cat([self.source_words(source).flatten(), gold.flatten()])
        needed = torch.zeros(self.V, dtype=torch.bool, device=gold.device)
        needed[wanted.where(wanted < self.V, PAD)] = True
        return needed

    def for_batch(self, source: Source, gold: Tensor) -> Tensor | None:
        """Sorted ids: the words that the batch needs, topped up with the most frequent to `size`.
        A batch that needs more than that keeps them all."""
        if self.size is None:
            return None
        needed = self(source, gold)
        room = self.size - needed.sum()
        return (needed | ((~needed).cumsum(dim=0) <= room)).nonzero().squeeze(1)

    def correction(self, source: Source, words: Tensor) -> Tensor | None:
        """What to add to the listed words' logits [B, len(words)]. The trick adds nothing."""
        return None

    def for_each_input(self, source: Source, frequent: int | None) -> Candidates:
        """For decoding, where an input's words must not depend on the rest of its batch."""
        n = min(frequent or self.V, self.V)
        own = self.source_words(source)
        first, _ = occurrences(own, own)
        column = torch.where(own < n, own, n + first)
        shared = torch.arange(n, device=own.device).expand(len(own), -1)
        is_new = column == n + torch.arange(own.shape[1], device=own.device)
        real = torch.cat([torch.ones_like(shared, dtype=torch.bool), is_new], dim=1)
        return Candidates(
            n, torch.cat([shared, own], dim=1), real, column[:, : source.mask.shape[1]]
        )


class LargeVocabulary(BaseSummarizer):
    """In training, the softmax covers only the batch's shortlist."""

    shortlist: Shortlist

    def listed(self, source: Source, gold: Tensor) -> Tensor | None:
        """The ids that the softmax covers, or None for all V."""
        gold = gold.where(gold < len(self.output), UNK)
        return self.shortlist.for_batch(source, gold) if self.training else None

    def generate(
        self, features: Tensor, gold: Tensor, source: Source, words: Tensor | None = None
    ) -> Tensor:
        words = self.listed(source, gold) if words is None else words
        if words is None:
            return super().generate(features, gold, source)
        column = torch.searchsorted(words, gold)  # each true word's place in the list
        with scoring_only(self.output, words, self.shortlist.correction(source, words)):
            return super().generate(features, column, source)


@contextmanager
def scoring_only(output: nn.Module, words: Tensor, correction: Tensor | None) -> Iterator[None]:
    """Within the block, `output(features)` gives the logits of `words`, plus their correction."""

    def corrected(_: nn.Module, inputs: object, logits: Tensor) -> Tensor:
        return logits if correction is None else logits + correction[:, None]

    with (
        output.register_forward_pre_hook(lambda _, inputs: (*inputs, words)),
        output.register_forward_hook(corrected, prepend=True),
    ):
        yield
