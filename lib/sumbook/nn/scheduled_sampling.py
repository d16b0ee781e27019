"""Scheduled sampling (Bengio et al. 2015), at a constant rate, as Lopyrev used it."""

import torch
from torch import Tensor

from sumbook.nn.batch import Batch
from sumbook.nn.interface import Memory
from sumbook.nn.shortlists import LargeVocabulary
from sumbook.text.vocabulary import PAD


class ScheduledSampling(LargeVocabulary):
    """In training, each of the decoder's inputs is replaced, with probability `feedback`, by the
    word that the model found most likely one step earlier."""

    feedback: float

    def inputs(self, batch: Batch, memory: Memory) -> Tensor:
        previous = super().inputs(batch, memory)  # the true words
        if not (self.training and self.feedback):
            return previous
        words = self.listed(batch.source, self.writable(batch))  # those that the softmax covers
        return self.feed_back(previous, memory, words, batch.target != PAD)

    @torch.no_grad()
    def feed_back(
        self, previous: Tensor, memory: Memory, words: Tensor | None, real: Tensor
    ) -> Tensor:
        replaced = real & (torch.rand(real.shape, device=real.device) < self.feedback)  # [B, T]
        previous, state = previous.clone(), self.decoder.start(memory)
        for t in range(1, previous.shape[1]):
            features, _, state = self.decoder(previous[:, t - 1 : t], memory, state)
            best = self.output(features[:, 0], words).argmax(dim=-1)
            best = best if words is None else words[best]
            previous[:, t] = torch.where(replaced[:, t], best, previous[:, t])
        return previous
