"""A whole summarizer: embedding, encoder, decoder and output layer, joined."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from sumbook.corpora.pairs import Batch, Source
from sumbook.nn.embeddings import WordEmbedding
from sumbook.nn.interface import Decoder, Memory, Readout, State
from sumbook.nn.output import WordSoftmax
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
        self.dropout, self.feedback, self.swaps = nn.Dropout(dropout), feedback, swaps

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each row's negative log-likelihood and number of tokens: what the loop trains on."""
        if self.training and self.swaps:
            batch = swap_words(batch, self.swaps, self.embedding.num_embeddings)
        return -self.log_likelihood(batch).sum(dim=1), (batch.target != PAD).sum(dim=1)

    def log_likelihood(self, batch: Batch, x: Tensor | None = None) -> Tensor:
        """log p(y_t | y_<t, source) [B, T], zero on padding. Outside training the softmax covers
        the whole vocabulary. `x` replaces the embedded source, for saliency."""
        source = batch.source
        target, pointed = self.gold(batch)
        generated = target.where(target < len(self.output), UNK)
        words = self.shortlist.for_batch(source, generated) if self.training else None

        memory, previous = self.encode(source, x), shifted(target)
        if self.training and self.feedback:
            previous = self.feed_back(previous, memory, words)
        out = self.decoder(previous, memory, self.decoder.start(memory))

        real = target != PAD  # the output layer is the costly part, so it skips padding
        features = self.dropout(out.features[real])
        offset = None
        if words is not None and self.shortlist.calibrate:
            offset = self.shortlist.correction(source, words)[real.nonzero()[:, 0]]
        log_p = self.output.log_likelihood(features, generated[real], words, offset)
        if self.switch:
            log_p = self.switch.log_likelihood(features, log_p, out.scores[real], pointed[real])
        return log_p.new_zeros(real.shape).masked_scatter(real, log_p)

    def encode(self, source: Source, x: Tensor | None = None) -> Memory:
        return self.encoder(self.embedding(source.words) if x is None else x, source)

    def gold(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The target [B, T], with UNK for each word that this model can neither generate nor
        point at, and where in the source it must point [B, T, S]."""
        rare = batch.target >= len(self.output)
        in_source = batch.target[..., None] == batch.source.words[:, None]
        pointed = in_source & rare[..., None] & (self.switch is not None)
        return batch.target.where(~rare | pointed.any(dim=-1), UNK), pointed

    @torch.no_grad()
    def feed_back(self, previous: Tensor, memory: Memory, words: Tensor | None) -> Tensor:
        """Replace each input, with probability `feedback`, by the word that the model found most
        likely one step earlier. No gradient flows through that choice."""
        previous, state = previous.clone(), self.decoder.start(memory)
        for t in range(1, previous.shape[1]):
            features, _, state = self.decoder(previous[:, t - 1 : t], memory, state)
            rows = torch.rand(len(previous), device=previous.device) < self.feedback
            best = self.output(features[rows, 0], words).argmax(dim=-1)
            previous[rows, t] = best if words is None else words[best]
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
        self, source: Source, candidates: Candidates, beam: int
    ) -> tuple[Callable[[Tensor, State], tuple[Tensor, State]], State]:
        """The step function and first state that the search needs, for `beam` rows an input."""
        memory = self.encode(source).repeat(beam)

        def step(previous: Tensor, state: State) -> tuple[Tensor, State]:
            features, scores, state = self.decoder(previous.view(-1, 1), memory, state)
            B, K = previous.shape
            out = Readout(
                features.view(B, K, -1), scores.view(B, K, -1) if self.switch else None, state
            )
            log_p, point = self.actions(out, candidates)
            if point is not None:  # of the actions that give one word, the most probable wins
                columns = candidates.source[:, None].expand_as(point)
                log_p = log_p.scatter_reduce(-1, columns, point, "amax")
            return log_p, state

        return step, self.decoder.start(memory)
