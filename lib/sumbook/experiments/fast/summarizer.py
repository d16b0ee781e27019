"""The summarizer, without its work on padding, and without waiting for the device."""

import math

import torch
from torch import Tensor

from sumbook.experiments.fast.attention import FastAttend, folded
from sumbook.experiments.fast.output import FastWordSoftmax
from sumbook.experiments.fast.padding import decode_skipping_padding, rows_of
from sumbook.experiments.fast.transfers import source_to_device, to_device
from sumbook.nn.batch import Batch, Source
from sumbook.nn.interface import Memory, Readout, State
from sumbook.nn.shortlists import Candidates
from sumbook.nn.summarizer import Step, Summarizer, shifted
from sumbook.text.vocabulary import PAD, UNK


class FastSummarizer(Summarizer):
    """Its batch may lie on the host, where whatever decides a shape is then worked out."""

    output: FastWordSoftmax

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        losses, counts = super().forward(batch)
        return losses, to_device(counts, losses.device)

    def log_likelihood(self, batch: Batch, x: Tensor | None = None) -> Tensor:
        target, pointed = self.gold(batch)
        real = target != PAD
        places = real.flatten().nonzero()[:, 0]  # the N real words, among the B·T
        rare = target >= len(self.output)
        generated = target.where(~rare, UNK)
        words = self.shortlist.for_batch(batch.source, generated) if self.training else None

        device = self.output.bias.device
        source, places = source_to_device(batch.source, device), to_device(places, device)
        words = None if words is None else to_device(words, device)

        def each(values: Tensor) -> Tensor:  # the output layer is costly, so it skips padding
            return to_device(values, device).flatten(0, 1).index_select(0, places)

        memory, previous = self.encode(source, x), to_device(shifted(target), device)
        if self.training and self.feedback:
            previous = self.feed_back(previous, memory, words, real)
        out = decode_skipping_padding(self.decoder, previous, memory, real)

        features = self.dropout(each(out.features))
        offset = None if words is None else self.shortlist.correction(source, words)
        if offset is not None:
            offset = offset.index_select(0, places // real.shape[1])
        log_p = self.output.log_likelihood(features, each(generated), words, offset)
        if self.switch and out.scores is not None:
            log_p = log_p.masked_fill(each(rare), -math.inf)
            log_p = self.switch.log_likelihood(features, log_p, each(out.scores), each(pointed))
        log_p = log_p.new_zeros(real.numel()).index_copy(0, places, log_p).view(real.shape)
        return self.with_extra_loss(log_p, out, memory, to_device(target, device))

    @torch.no_grad()
    def feed_back(
        self, previous: Tensor, memory: Memory, words: Tensor | None, real: Tensor
    ) -> Tensor:
        """Each row stops at its last replaced word, and only replaced words are predicted."""
        replaced = real & (torch.rand(real.shape, device=real.device) < self.feedback)  # [B, T]
        replaced[:, 0] = False
        last = (replaced * torch.arange(real.shape[1], device=real.device)).amax(dim=1)
        order = last.argsort(descending=True, stable=True)
        rows, replaced = to_device(order, previous.device), replaced[order]
        memory, (W, bias) = rows_of(memory, rows), self.output.rows(words)
        previous, state = previous.clone(), self.decoder.start(memory)
        for t in range(1, int(last.max()) + 1):
            n = int((last >= t).sum())
            memory, state = memory.rows(slice(n)), tuple(part[:n] for part in state)
            features, _, state = self.decoder(previous[rows[:n], t - 1 : t], memory, state)
            fed = to_device(replaced[:, t].nonzero()[:, 0], previous.device)
            best = (self.output.project(features[fed, 0]) @ W.T + bias).argmax(dim=-1)
            previous[rows[fed], t] = best if words is None else words[best]
        return previous

    def stepper(self, source: Source, candidates: Candidates) -> tuple[Step, State]:
        """An input's hypotheses share its candidates and, if the decoder allows, its memory."""
        whole, shares = self.encode(source), self.decoder_shares_memory()
        memory, still_open = whole, candidates

        def step(previous: Tensor, state: State, inputs: Tensor) -> tuple[Tensor, State]:
            nonlocal memory, still_open
            if len(inputs) != len(memory.mask):  # the search has dropped some
                memory, still_open = rows_of(whole, inputs), candidates.rows(inputs)
            read = memory if shares else rows_of(whole, inputs.repeat_interleave(previous.shape[1]))
            features, scores, state = self.decoder(previous.view(-1, 1), read, state)
            scores = folded(scores, memory) if self.switch else None
            out = Readout(folded(features, memory), scores, state)
            return self.next_word(out, still_open), state

        return step, self.decoder.start(whole)

    def decoder_shares_memory(self) -> bool:
        """Only the library's attentive decoders are known to read it through attention alone."""
        parts = list(self.decoder.modules())
        known = all(type(part).__module__.startswith(("sumbook.", "torch.")) for part in parts)
        return known and any(isinstance(part, FastAttend) for part in parts)
