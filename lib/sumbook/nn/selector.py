"""Content selection, after Gehrmann et al. (2018): which parts of a source will its summary use?

Theirs is a network of its own, which masks the pointer. Ours shares the summarizer's encoder, is
trained with it, and guides the search: see `search.selection`.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sumbook.nn.base_summarizer import BaseSummarizer
from sumbook.nn.batch import Batch, Source
from sumbook.nn.extra_losses import also_minimising
from sumbook.nn.interface import Memory, Readout
from sumbook.nn.occurrences import occurrences


def selected(batch: Batch) -> Tensor:
    """[B, S, 2]: whether the summary has the unigram and the bigram that end at a position."""

    def bigrams(words: Tensor, start: int) -> Tensor:  # each word and the one before, as one number
        return F.pad(words, (1, -1), value=start) * 2**32 + words

    x, y = batch.source.words, batch.target
    _, unigram = occurrences(x, y)
    _, bigram = occurrences(bigrams(x, start=-1), bigrams(y, start=-2))  # a first word ends none
    return torch.stack([unigram, bigram], dim=-1) > 0


class Selector(nn.Module):
    """Predicts `selected`, from each position and from the mean of all that hold its word."""

    def __init__(self, size: int, hidden: int, weight: float):
        super().__init__()
        self.W = nn.Linear(size, hidden)
        self.layers = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.ReLU(), nn.Linear(hidden, 2))
        self.weight = weight

    def forward(self, memory: Memory, source: Source) -> Tensor:
        """Logits [B, S, 2]."""
        first, count = occurrences(source.words, source.words)
        z = self.W(memory.values).to(memory.values.dtype)  # a sum in 16 bits would lose too much
        word = first[..., None].expand_as(z)
        sums = torch.zeros_like(z).scatter_add(1, word, z).gather(1, word)
        return self.layers(torch.cat([z, sums / count[..., None]], dim=-1))

    def loss(self, memory: Memory, batch: Batch) -> Tensor:
        """[B]: the weighted cross-entropy of both predictions, for an average position."""
        logits, mask = self(memory, batch.source), batch.source.mask
        labels = selected(batch).to(logits.dtype)
        losses = F.binary_cross_entropy_with_logits(logits, labels, reduction="none").sum(dim=-1)
        return self.weight * (losses * mask).sum(dim=1) / mask.sum(dim=1)


class ContentSelection(BaseSummarizer):
    """With a selector, training also minimises its loss."""

    selector: Selector | None

    def predict(self, batch: Batch, memory: Memory, out: Readout) -> Tensor:
        log_p = super().predict(batch, memory, out)
        return self.with_selector_loss(log_p, memory, batch._replace(target=self.writable(batch)))

    def with_selector_loss(self, log_p: Tensor, memory: Memory, batch: Batch) -> Tensor:
        if self.selector is None or not self.training:
            return log_p
        loss = self.selector.loss(memory, batch)[:, None].expand_as(log_p)
        return also_minimising(loss, log_p, batch.target)
