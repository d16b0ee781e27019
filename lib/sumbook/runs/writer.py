"""A summarizer with its vocabulary and settings: text in, summaries out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import torch

from sumbook.corpora.batching import in_length_order
from sumbook.corpora.pairs import Batch, Pair, Tokens, collate, encode, read_source, read_target
from sumbook.errors import UserError, choose
from sumbook.nn.summarizer import Summarizer
from sumbook.papers.summarizers import SummarizerRecipe
from sumbook.runs import saved
from sumbook.search.beam import Hypothesis, Watched, beam_search
from sumbook.search.consensus import by_consensus
from sumbook.search.constraints import allowed_words
from sumbook.search.extractive import extractive_bonus
from sumbook.search.settings import SearchSettings
from sumbook.text.features import WordFeatures
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.devices import pick_device
from sumbook.training.memory import keep_freed_memory

HYPOTHESES_AT_ONCE = 320  # inputs in a batch × beam, unless the caller names a batch size


class Alignment(NamedTuple):
    source: list[str]
    summary: list[str]
    weights: torch.Tensor  # [T, S]: the attention when each summary word was written


@dataclass(frozen=True)
class Writer:
    network: Summarizer
    recipe: SummarizerRecipe
    vocabulary: Vocabulary
    features: WordFeatures | None = None

    @classmethod
    def load(cls, model: str | Path, device: str = "auto") -> "Writer":
        """From a chapter's name, or a run's folder."""
        return cls.of(saved.load(model, pick_device(device)))

    @classmethod
    def of(cls, model: saved.Saved) -> "Writer":
        if not isinstance(model.network, Summarizer):
            raise UserError("That model labels reviews and writes nothing: use `sumbook explain`.")
        return cls(model.network, model.recipe, model.card.vocabulary, model.card.features)

    def decoding(self, changes: Mapping[str, object]) -> "Writer":
        """The same network under other search settings."""
        for name in changes:
            choose("decoding setting", name, SearchSettings.model_fields)
        return replace(self, recipe=self.recipe.changed(changes))

    def read(self, text: str) -> Tokens:
        return read_source(text, self.recipe)

    def pair(self, source: Tokens, summary: str = "") -> Pair:
        return encode(source, read_target(summary, self.recipe), self.vocabulary, self.features)

    def collate(self, pairs: Sequence[Pair]) -> Batch:
        return collate(pairs, self.network.output.bias.device)

    @torch.no_grad()
    def search(
        self,
        pairs: Sequence[Pair],
        n_best: int = 1,
        batch_size: int | None = None,
        watch: Callable[[Watched], None] | None = None,
    ) -> list[list[Hypothesis]]:
        """The best hypotheses for each pair's source, in the order given."""
        keep_freed_memory()
        network, r = self.network.eval(), self.recipe
        size = batch_size or max(HYPOTHESES_AT_ONCE // r.beam, 1)
        found: dict[int, list[Hypothesis]] = {}
        for rows in in_length_order([len(pair) for pair in pairs], size):
            source = self.collate([pairs[row] for row in rows]).source
            candidates = network.shortlist.for_each_input(source, r.frequent_words)
            allowed = candidates.real & allowed_words(candidates.words, candidates.source, r)
            weights = r.extractive_weights
            bonus = extractive_bonus(candidates.source, weights) if any(weights) else None
            step, state = network.stepper(source, candidates)
            n = r.consensus or n_best  # so that asking for more cannot change who votes
            best = beam_search(step, state, candidates.words, allowed, r, n, bonus, watch)
            best = [by_consensus(each)[:n_best] for each in best] if r.consensus else best
            found.update(zip(rows, best))
        return [found[row] for row in range(len(pairs))]

    def text(self, hypothesis: Hypothesis, source: Tokens) -> str:
        return " ".join(self.vocabulary.decode(hypothesis.words, source.words))

    def write(self, sources: Sequence[Tokens], batch_size: int | None = None) -> list[str]:
        found = self.search([self.pair(source) for source in sources], batch_size=batch_size)
        return [self.text(best, source) for (best,), source in zip(found, sources)]

    def summarize(self, texts: Sequence[str], batch_size: int | None = None) -> list[str]:
        """One summary for each text. A blank text has a blank summary."""
        written = iter(self.write([self.read(text) for text in texts if text.strip()], batch_size))
        return [next(written) if text.strip() else "" for text in texts]

    def own_summary(self, source: Tokens) -> tuple[list[str], Batch]:
        """The words that the model writes, and a batch of one that has them as its target."""
        words = self.write([source])[0].split()
        return words, self.collate([encode(source, words, self.vocabulary, self.features)])

    @torch.no_grad()
    def align(self, text: str) -> Alignment:
        """Summarize a text, and say where the model looked."""
        source = self.read(text)
        words, batch = self.own_summary(source)
        scores = self.network.read(batch).scores
        if scores is None:
            raise UserError("This model has no attention.")
        return Alignment(source.words, words, scores[0, : len(words)].softmax(dim=-1).cpu())
