"""The large-vocabulary trick: which words the softmax covers.

Ids are in order of frequency, so the n most frequent target words are the ids below n.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sumbook.corpora.pairs import Source
from sumbook.text.vocabulary import PAD, SPECIALS


class Candidates(NamedTuple):
    """What each input may be summarized with, as C columns: the frequent words, then its own."""

    frequent: int
    words: Tensor  # [B, C]: the id in each column
    real: Tensor  # [B, C]: False on padding and on a word that an earlier column holds
    source: Tensor  # [B, S]: the column of each source word

    def rows(self, kept: Tensor) -> "Candidates":
        return Candidates(self.frequent, self.words[kept], self.real[kept], self.source[kept])


class Shortlist(nn.Module):
    """`size` words for each training batch (None: all V). With `expand`, each source word brings
    its nearest neighbour along. With `calibrate`, `correction` makes up for the words left out."""

    neighbour: Tensor | None
    listed: Tensor  # in how many batches each word has been
    with_other_shares: Callable[[Tensor], Tensor] | None = None  # if processes share a batch out

    def __init__(
        self,
        vocabulary: int,
        target_vocabulary: int,
        size: int | None,
        expand: bool,
        calibrate: bool = False,
    ):
        super().__init__()
        self.V, self.size, self.calibrate = target_vocabulary, size, calibrate
        self.register_buffer("listed", torch.zeros(self.V) if calibrate else None, persistent=False)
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

    def own_words(self, source: Source) -> Tensor:
        """[B, S], or [B, 2S] with the neighbours."""
        if self.neighbour is None:
            return source.words
        apart = self.neighbour.device != source.words.device
        neighbour = torch.from_numpy(self.neighbour_on_host) if apart else self.neighbour
        known = source.words.where(source.words < len(neighbour), PAD)
        return torch.cat([source.words, neighbour[known].where(known != PAD, PAD)], dim=1)

    @cached_property
    def neighbour_on_host(self) -> np.ndarray:
        assert self.neighbour is not None
        return self.neighbour.cpu().numpy()

    def for_batch(self, source: Source, gold: Tensor) -> Tensor | None:
        """Sorted ids: the batch's source words and gold words, topped up with the most frequent
        to `size`. A batch with more words than that keeps them all."""
        if self.size is None:
            return None
        wanted = torch.cat([self.own_words(source).flatten(), gold.flatten()])
        chosen = torch.zeros(self.V, dtype=torch.bool, device=gold.device)
        chosen[wanted.where(wanted < self.V, PAD)] = True
        if self.with_other_shares:  # other processes hold the rest of the batch
            chosen = self.with_other_shares(chosen)
        room = self.size - chosen.sum()
        return (chosen | ((~chosen).cumsum(dim=0) <= room)).nonzero().squeeze(1)

    def correction(self, source: Source, words: Tensor) -> Tensor:
        """[B, len(words)], to add to the logits in training. This is not part of the trick.

        A rare word is listed mostly when it is the answer, so a model learns to overrate it, and
        its perplexity over the whole vocabulary suffers. Dividing each word's weight by its chance
        q of being listed anyway removes that bias (Bengio and Senécal 2008). A row's own source
        words are always listed, so their q is 1.
        """
        self.listed[words] += 1
        q = self.listed[words] / self.listed.max()
        own = self.own_words(source)
        is_own = torch.zeros(len(own), self.V, dtype=torch.bool, device=own.device)
        is_own.scatter_(1, own.where(own < self.V, PAD), True)
        return torch.where(is_own.index_select(1, words), 0.0, -q.log())

    def for_each_input(self, source: Source, frequent: int | None) -> Candidates:
        """For decoding, where an input's words must not depend on the rest of its batch."""
        n = min(frequent or self.V, self.V)
        own = self.own_words(source)
        first = (own[:, :, None] == own[:, None]).byte().argmax(dim=-1)  # of each word, in `own`
        column = torch.where(own < n, own, n + first)
        shared = torch.arange(n, device=own.device).expand(len(own), -1)
        is_new = column == n + torch.arange(own.shape[1], device=own.device)
        real = torch.cat([torch.ones_like(shared, dtype=torch.bool), is_new], dim=1)
        return Candidates(
            n, torch.cat([shared, own], dim=1), real, column[:, : source.mask.shape[1]]
        )
