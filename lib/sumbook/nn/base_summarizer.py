"""The least that a summarizer does: encode the source, decode along a summary, take a softmax."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from sumbook.nn.batch import Batch, Source
from sumbook.nn.embeddings import WordEmbedding
from sumbook.nn.interface import Candidates, Decoder, Memory, Readout, State
from sumbook.nn.output import WordSoftmax
from sumbook.text.vocabulary import END, PAD, UNK

Step = Callable[[Tensor, State, Tensor], tuple[Tensor, State]]  # as `search.beam` describes it


def shifted(target: Tensor) -> Tensor:
    """The decoder's inputs for a target [B, T]: the start symbol, then all but the last word."""
    return torch.cat([torch.full_like(target[:, :1], END), target[:, :-1]], dim=1)


class BaseSummarizer(nn.Module):
    """Each later idea is a subclass that changes one step. `Summarizer` has them all."""

    def __init__(
        self,
        embedding: WordEmbedding,
        encoder: nn.Module,
        decoder: Decoder,
        output: WordSoftmax,
        dropout: float = 0.0,
    ):
        super().__init__()
        self.embedding, self.encoder, self.decoder = embedding, encoder, decoder
        self.output, self.dropout = output, nn.Dropout(dropout)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each row's negative log-likelihood and number of tokens: what the loop trains on."""
        return -self.log_likelihood(batch).sum(dim=1), (batch.target != PAD).sum(dim=1)

    def log_likelihood(self, batch: Batch, x: Tensor | None = None) -> Tensor:
        """log p(y_t | y_<t, source) [B, T], zero on padding. `x` replaces the embedded source."""
        memory = self.encode(batch.source, x)
        out = self.decoder(self.inputs(batch, memory), memory, self.decoder.start(memory))
        return self.predict(batch, memory, out).masked_fill(batch.target == PAD, 0)

    def encode(self, source: Source, x: Tensor | None = None) -> Memory:
        return self.encoder(self.embedding(source.words) if x is None else x, source)

    def inputs(self, batch: Batch, memory: Memory) -> Tensor:
        """What the decoder reads [B, T]: the true summary, one step behind (teacher forcing)."""
        return shifted(self.writable(batch))

    def predict(self, batch: Batch, memory: Memory, out: Readout) -> Tensor:
        """log p [B, T] of each true word."""
        return self.generate(self.dropout(out.features), self.writable(batch), batch.source)

    def generate(self, features: Tensor, gold: Tensor, source: Source) -> Tensor:
        log_p = self.output(features).log_softmax(dim=-1)  # [B, T, V]
        return log_p.gather(-1, gold[..., None]).squeeze(-1)

    def writable(self, batch: Batch) -> Tensor:
        """The target, with UNK for each word that this model cannot write."""
        return batch.target.where(batch.target < len(self.output), UNK)

    def read(self, batch: Batch) -> Readout:
        """The decoder's features and attention scores along a given summary."""
        memory = self.encode(batch.source)
        return self.decoder(self.inputs(batch, memory), memory, self.decoder.start(memory))

    def next_word(self, out: Readout, candidates: Candidates) -> Tensor:
        """log p [B, T, C] of each candidate."""
        return self.output.log_probs(out.features, candidates)

    def stepper(self, source: Source, candidates: Candidates) -> tuple[Step, State]:
        """The step function and first state that the search needs."""
        memory = self.encode(source)

        def step(previous: Tensor, state: State, inputs: Tensor) -> tuple[Tensor, State]:
            B, K = previous.shape
            rows = inputs.repeat_interleave(K)  # each hypothesis is a row of the decoder's batch
            out = self.decoder(previous.view(B * K, 1), memory.rows(rows), state)
            return self.next_word(out, candidates.rows(rows)).view(B, K, -1), out.state

        return step, self.decoder.start(memory)
