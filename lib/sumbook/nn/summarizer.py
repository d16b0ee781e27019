"""A whole summarizer: embedding, encoder, decoder and output layer, joined."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from sumbook.corpora.pairs import Batch, Source
from sumbook.corpora.sending import send
from sumbook.nn.dropout import Dropout
from sumbook.nn.embeddings import WordEmbedding
from sumbook.nn.interface import Decoder, Memory, Readout, State
from sumbook.nn.output import WordSoftmax
from sumbook.nn.padding import read_real
from sumbook.nn.pointer import Switch
from sumbook.nn.shortlists import Candidates, Shortlist
from sumbook.nn.swaps import swap_words
from sumbook.text.vocabulary import END, PAD, UNK


def shifted(target: Tensor) -> Tensor:
    """The decoder's inputs for a target [B, T]: the start symbol, then all but the last word."""
    return torch.cat([torch.full_like(target[:, :1], END), target[:, :-1]], dim=1)


class Summarizer(nn.Module):
    def __init__(
        self,
        embedding: WordEmbedding,
        encoder: nn.Module,
        decoder: Decoder,
        output: WordSoftmax,
        shortlist: Shortlist,
        *,
        switch: Switch | None = None,
        dropout: float = 0.0,
        feedback: float = 0.0,
        swaps: float = 0.0,
    ):
        super().__init__()
        self.embedding, self.encoder, self.decoder = embedding, encoder, decoder
        self.output, self.shortlist, self.switch = output, shortlist, switch
        self.dropout, self.feedback, self.swaps = Dropout(dropout), feedback, swaps

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each row's negative log-likelihood and number of tokens: what the loop trains on."""
        if self.training and self.swaps:
            batch = swap_words(batch, self.swaps, self.embedding.num_embeddings)
        losses = -self.log_likelihood(batch).sum(dim=1)
        return losses, send((batch.target != PAD).sum(dim=1), losses.device)

    def log_likelihood(self, batch: Batch, x: Tensor | None = None) -> Tensor:
        """log p(y_t | y_<t, source) [B, T], zero on padding. Outside training the softmax covers
        the whole vocabulary. `x` replaces the embedded source, for saliency."""
        # What decides a shape is worked out where the batch lies: in training, on the host.
        target, pointed = self.gold(batch)
        real = target != PAD
        places = real.flatten().nonzero()[:, 0]  # the N real words, among the B·T
        rare = target >= len(self.output)
        generated = target.where(~rare, UNK)
        words = self.shortlist.for_batch(batch.source, generated) if self.training else None

        device = self.output.bias.device
        source, places = batch.source.to(device), send(places, device)
        words = None if words is None else send(words, device)

        def each(values: Tensor) -> Tensor:  # the output layer is costly, so it skips padding
            return send(values, device).flatten(0, 1).index_select(0, places)

        memory, previous = self.encode(source, x), send(shifted(target), device)
        if self.training and self.feedback:
            previous = self.feed_back(previous, memory, words, real)
        out = read_real(self.decoder, previous, memory, real)

        features, offset = self.dropout(each(out.features)), None
        if words is not None and self.shortlist.calibrate:
            rows = places // real.shape[1]
            offset = self.shortlist.correction(source, words).index_select(0, rows)
        log_p = self.output.log_likelihood(features, each(generated), words, offset)
        if self.switch and out.scores is not None:
            log_p = log_p.masked_fill(each(rare), -math.inf)
            log_p = self.switch.log_likelihood(features, log_p, each(out.scores), each(pointed))
        return log_p.new_zeros(real.numel()).index_copy(0, places, log_p).view(real.shape)

    def encode(self, source: Source, x: Tensor | None = None) -> Memory:
        return self.encoder(self.embedding(source.words) if x is None else x, source)

    def gold(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The target [B, T], with UNK for each word that this model can neither generate nor
        point at, and where in the source it may point [B, T, S]."""
        rare = batch.target >= len(self.output)
        in_source = batch.target[..., None] == batch.source.words[:, None]
        pointed = in_source & (rare[..., None] | self.switch.soft if self.switch else False)
        return batch.target.where(~rare | pointed.any(dim=-1), UNK), pointed

    @torch.no_grad()
    def feed_back(
        self, previous: Tensor, memory: Memory, words: Tensor | None, real: Tensor
    ) -> Tensor:
        """Replace each real input, with probability `feedback`, by the word that the model found
        most likely one step earlier. No gradient flows through that choice."""
        own = real & (torch.rand(real.shape, device=real.device) < self.feedback)  # [B, T]
        own[:, 0] = False
        last = (own * torch.arange(own.shape[1], device=own.device)).amax(dim=1)
        order = last.argsort(descending=True, stable=True)  # a row stops at its last own word
        rows, own, previous = send(order, previous.device), own[order], previous.clone()
        memory, (W, bias) = memory.rows(rows), self.output.rows(words)
        state = self.decoder.start(memory)
        for t in range(1, int(last.max()) + 1):
            n = int((last >= t).sum())
            memory, state = memory.rows(slice(n)), tuple(part[:n] for part in state)
            features, _, state = self.decoder(previous[rows[:n], t - 1 : t], memory, state)
            fed = send(own[:, t].nonzero()[:, 0], previous.device)
            best = (self.output.project(features[fed, 0]) @ W.T + bias).argmax(dim=-1)
            previous[rows[fed], t] = best if words is None else words[best]
        return previous

    def read(self, batch: Batch) -> Readout:
        """The decoder's features and attention scores along a given summary."""
        memory = self.encode(batch.source)
        return self.decoder(shifted(self.gold(batch)[0]), memory, self.decoder.start(memory))

    def actions(self, out: Readout, candidates: Candidates) -> tuple[Tensor, Tensor | None]:
        """log p of generating each candidate [B, T, C] and, with a switch, of pointing at each
        source position [B, T, S]. Together they sum to one."""
        generate = self.output.log_probs(out.features, candidates)
        return self.switch(out.features, generate, out.scores) if self.switch else (generate, None)

    def stepper(
        self, source: Source, candidates: Candidates
    ) -> tuple[Callable[[Tensor, State, Tensor], tuple[Tensor, State]], State]:
        """The step function and first state that the search needs."""
        whole = self.encode(source)
        memory, own = whole, candidates

        def step(previous: Tensor, state: State, inputs: Tensor) -> tuple[Tensor, State]:
            nonlocal memory, own
            if len(inputs) != len(memory.mask):  # the search has dropped some
                memory, own = whole.rows(inputs), candidates.rows(inputs)
            features, scores, state = self.decoder(previous.view(-1, 1), memory, state)
            scores = memory.queries(scores) if self.switch else None
            log_p, points = self.actions(Readout(memory.queries(features), scores, state), own)
            if self.switch and points is not None:
                log_p = self.switch.by_word(log_p, points, own.source[:, None].expand_as(points))
            return log_p, state

        return step, self.decoder.start(whole)
