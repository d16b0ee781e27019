"""A summarizer with its vocabulary and settings: text in, summaries out."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import torch

from sumbook.errors import UserError, choose
from sumbook.experiments.fast.search import FastBeamSearch
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.devices import pick_device
from sumbook.nn.batch import Batch, Pair, collate, encode
from sumbook.nn.summarizer import Summarizer
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.search.beam import Hypothesis, Watched
from sumbook.search.consensus import by_consensus
from sumbook.search.constraints import allowed_words
from sumbook.search.extractive import extractive_bonus
from sumbook.search.settings import SearchSettings
from sumbook.text.controls import without_controls
from sumbook.text.features import WordFeatures
from sumbook.text.reading import Tokens, read_source, read_target
from sumbook.text.scripts import joined
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.batching import in_length_order

HYPOTHESES_AT_ONCE = 320  # inputs in a batch × beam, unless the caller names a batch size
NO_SUMMARY = "The model knows none or almost none of the text's words, so it writes no summary."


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
    any_script: bool = True  # see `tokenize`
    length_asked: bool = False  # whether `min_length` is the caller's, not the recipe's

    @classmethod
    def load(cls, model: str | Path, device: str = "auto") -> "Writer":
        """From a chapter's name, or a run's folder."""
        return cls.of(model_files.load(model, pick_device(device)))

    @classmethod
    def of(cls, model: model_files.Saved) -> "Writer":
        if not isinstance(model.network, Summarizer):
            raise UserError("That model labels reviews and writes nothing: use `sumbook explain`.")
        card = model.card
        return cls(model.network, model.recipe, card.vocabulary, card.features, card.any_script)

    def decoding(self, changes: Mapping[str, object]) -> "Writer":
        """The same network under other search settings."""
        for name in changes:
            choose("decoding setting", name, SearchSettings.model_fields)
        asked = self.length_asked or "min_length" in changes
        return replace(self, recipe=self.recipe.changed(changes), length_asked=asked)

    def read(self, text: str) -> Tokens:
        return read_source(text, self.recipe, self.any_script)

    def pair(self, source: Tokens, summary: str = "") -> Pair:
        target = read_target(summary, self.recipe, self.any_script)
        return encode(source, target, self.vocabulary, self.features)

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
        network, r = self.network.eval(), self.recipe
        size = batch_size or max(HYPOTHESES_AT_ONCE // r.beam, 1)
        found: dict[int, list[Hypothesis]] = {}
        for rows in in_length_order([len(pair) for pair in pairs], size):
            source = self.collate([pairs[row] for row in rows]).source
            candidates = network.shortlist.for_each_input(source, r.frequent_words)
            allowed = candidates.real & allowed_words(candidates.words, candidates.source, r)
            weights = r.extractive_weights
            bonus = extractive_bonus(candidates.source, weights) if any(weights) else None
            n = r.consensus or n_best  # so that asking for more cannot change who votes
            search = FastBeamSearch(candidates.words, allowed, r, n, bonus, watch)
            best = search.run(*network.stepper(source, candidates))
            best = [by_consensus(each)[:n_best] for each in best] if r.consensus else best
            found.update(zip(rows, best))
        return [found[row] for row in range(len(pairs))]

    def text(self, hypothesis: Hypothesis, source: Tokens) -> str:
        words = self.vocabulary.decode(hypothesis.words, source.words)
        return joined(words) if self.any_script else " ".join(words)

    def write(self, sources: Sequence[Tokens], batch_size: int | None = None) -> list[str]:
        found = self.search([self.pair(source) for source in sources], batch_size=batch_size)
        return [self.text(best, source) for (best,), source in zip(found, sources)]

    def accept(self, text: str) -> Tokens | None:
        """`read`, for a person's text. None if the model knows almost none of its words."""
        source = self.read(without_controls(text))
        return source if self.vocabulary.knows(source.words) else None

    def fitted_to(self, source: Tokens) -> "Writer":
        """A recipe's `min_length` suits its corpus. Of a source that is no longer than that, half
        is enough, or the model would have to invent the rest."""
        if self.length_asked or len(source.words) > self.recipe.min_length:
            return self
        return self.decoding({"min_length": max(len(source.words) // 2, 1)})

    def answer(self, sources: Sequence[Tokens | None], batch_size: int | None = None) -> list[str]:
        """`write`, for what `accept` gave. None has a blank summary."""
        alike: defaultdict[int, dict[int, Tokens]] = defaultdict(dict)
        for row, source in enumerate(sources):
            if source:
                alike[self.fitted_to(source).recipe.min_length][row] = source
        written: dict[int, str] = {}
        for fewest, rows in alike.items():
            writer = self.decoding({"min_length": fewest})
            written.update(zip(rows, writer.write(list(rows.values()), batch_size)))
        return [written.get(row, "") for row in range(len(sources))]

    def summarize(self, texts: Sequence[str], batch_size: int | None = None) -> list[str]:
        """One summary for each of a person's texts. A test set goes through `write`."""
        return self.answer([self.accept(text) for text in texts], batch_size)

    def own_summary(self, source: Tokens) -> tuple[list[str], Batch]:
        """The words that the model writes, and a batch of one that has them as its target."""
        ((best,),) = self.search([self.pair(source)])
        words = self.vocabulary.decode(best.words, source.words)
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
