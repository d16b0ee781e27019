"""Word swaps: a cure for overfitting on little data. None of the papers needs or uses it."""

import torch

from sumbook.corpora.pairs import Batch

COMMON = 50  # the most frequent summary words are mostly grammar, and are never swapped


def swap_words(batch: Batch, rate: float, vocabulary: int) -> Batch:
    """Replace each source word, with probability `rate`, by another from the batch's sources, and
    do the same to it in the summary. A model can then no longer recall a headline from its topic:
    it has to read the words off the source."""
    words, target = batch.source.words, batch.target
    eligible = (words >= COMMON) & (words < vocabulary)
    donors = words[eligible]
    if not len(donors):
        return batch
    first = (words[:, :, None] == words[:, None]).byte().argmax(dim=-1)  # one draw for each type
    swapped = eligible & (torch.rand(words.shape, device=words.device) < rate).gather(1, first)
    drawn = donors[torch.randint_like(words, len(donors))].gather(1, first)
    new = torch.where(swapped, drawn, words)
    copied, place = (target[..., None] == words[:, None]).max(dim=-1)
    target = torch.where(copied, new.gather(1, place), target)
    return Batch(batch.source._replace(words=new, sent_from=None), target)
