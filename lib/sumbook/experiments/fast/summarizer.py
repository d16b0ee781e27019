"""The summarizer, without its work on padding, and without waiting for the device."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from sumbook.experiments.fast.agreement import objection
from sumbook.experiments.fast.attention import FastAttend, folded
from sumbook.experiments.fast.output import FastShortlist, FastWordSoftmax
from sumbook.experiments.fast.transfers import source_to_device, to_device
from sumbook.nn.base_summarizer import Step
from sumbook.nn.batch import Batch, Source
from sumbook.nn.interface import Candidates, Decoder, Memory, Readout, State
from sumbook.nn.summarizer import Summarizer, shifted
from sumbook.text.vocabulary import PAD, UNK


class SentBatch(NamedTuple):
    """A `Batch` on the host, and all that the device needs of it."""

    source: Source
    target: Tensor
    real: Tensor  # [B, T], on the host like the two above
    sent: Batch  # with the target that `writable` gives
    previous: Tensor  # [B, T]
    counts: Tensor  # [B]
    places: Tensor  # [N]: the real words, among the B·T
    words: Tensor | None  # the shortlist
    gold: Tensor  # [N]
    asked: Tensor  # [B, T]: the host's target as it is, from which the device finds where to point


class FastSummarizer(Summarizer):
    """Its batch may lie on the host, where whatever decides a shape is then worked out."""

    output: FastWordSoftmax
    shortlist: FastShortlist

    def send(self, batch: Batch | SentBatch, training: bool) -> SentBatch:
        """The host's share of a step. It draws no random number, so a thread may do it ahead."""
        if isinstance(batch, SentBatch):
            return batch
        target = self.writable(batch)
        real, device = target != PAD, self.output.bias.device
        places = real.flatten().nonzero()[:, 0]
        generated = target.where(target < len(self.output), UNK)
        words = self.shortlist.for_batch(batch.source, generated) if training else None
        return SentBatch(
            *batch,
            real,
            sent=Batch(source_to_device(batch.source, device), to_device(target, device)),
            previous=to_device(shifted(target), device),
            counts=to_device(real.sum(dim=1), device),
            places=to_device(places, device),
            words=None if words is None else to_device(words, device),
            gold=to_device(target[real], device),
            asked=to_device(batch.target, device),
        )

    def forward(self, batch: Batch | SentBatch) -> tuple[Tensor, Tensor]:
        batch = self.send(batch, self.training)
        return -self.log_likelihood(batch).sum(dim=1), batch.counts

    def log_likelihood(self, batch: Batch | SentBatch, x: Tensor | None = None) -> Tensor:
        batch = self.send(batch, self.training)
        source, real, places, words = batch.sent.source, batch.real, batch.places, batch.words
        memory, previous = self.encode(source, x), batch.previous
        if self.training and self.feedback:
            previous = self.feed_back(previous, memory, words, real)
        if previous.is_cpu:
            out = decode_skipping_padding(self.decoder, previous, memory, real)
        else:  # a GPU's time goes on launching kernels, and padding adds none
            out = self.decoder(previous, memory, self.decoder.start(memory))
        if self.needs_logits():  # which the tuned loss never writes out
            log_p = self.predict(Batch(source, batch.asked), memory, out)
            return log_p.masked_fill(batch.sent.target == PAD, 0)

        def each(values: Tensor) -> Tensor:  # the output layer is costly, so it skips padding
            return values.flatten(0, 1).index_select(0, places)

        features, rare = self.dropout(each(out.features)), batch.gold >= len(self.output)
        rows = places // real.shape[1]
        offset = None if words is None else self.shortlist.offset(source, words, rows)
        log_p = self.output.log_likelihood(features, batch.gold.where(~rare, UNK), words, offset)
        if self.switch:
            assert out.scores is not None, "a pointer needs the decoder's attention scores"
            pointed = each(self.pointed(Batch(source, batch.asked)))
            log_p = log_p.masked_fill(rare, -math.inf)
            log_p = self.switch.log_likelihood(features, log_p, each(out.scores), pointed)
        log_p = log_p.new_zeros(real.numel()).index_copy(0, places, log_p).view(real.shape)
        log_p = self.with_selector_loss(log_p, memory, batch.sent)
        return self.with_extra_loss(log_p, out, memory, batch.sent.target)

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
        """The library's attentive decoders read it through attention alone."""
        parts = list(self.decoder.modules())
        return any(isinstance(part, FastAttend) for part in parts) and not objection(*parts)


def rows_of(memory: Memory, kept: Tensor) -> Memory:
    """`memory.rows(kept)`, with a cheaper gradient, and one copy where keys and values are one."""

    def pick(x: Tensor) -> Tensor:
        return x.index_select(0, kept)

    keys = pick(memory.keys)
    values = keys if memory.values is memory.keys else pick(memory.values)
    by_sentence = (x if x is None else pick(x) for x in (memory.sentence_keys, memory.sentence))
    return Memory(keys, values, pick(memory.mask), tuple(map(pick, memory.final)), *by_sentence)


def decode_skipping_padding(
    decoder: Decoder, previous: Tensor, memory: Memory, real: Tensor
) -> Readout:
    """Run the decoder, skipping most padding. It equals a plain call wherever `real` is True.

    A few long summaries set T, so a third of the steps are padding. All rows go up to a cut, and
    only those that reach past it go on. The cut is the one that leaves the fewest steps.
    """
    (B, T), t = real.shape, torch.arange(real.shape[1], device=real.device)
    cut = int((B * t + real.sum(dim=0) * (T - t)).argmin()) or T
    first = decoder(previous[:, :cut], memory, decoder.start(memory))
    if cut == T:
        return first
    rows = real[:, cut].nonzero()[:, 0]
    state = tuple(part[rows] for part in first.state)
    rest = decoder(previous[rows, cut:], rows_of(memory, rows), state)

    def join(head: Tensor, tail: Tensor) -> Tensor:
        return torch.cat([head, tail.new_zeros(B, *tail.shape[1:]).index_copy(0, rows, tail)], 1)

    scores = None if first.scores is None else join(first.scores, rest.scores)
    return Readout(join(first.features, rest.features), scores, ())
