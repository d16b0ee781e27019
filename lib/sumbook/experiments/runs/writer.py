"""A summarizer with its vocabulary and settings: text in, summaries out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import torch

from sumbook.errors import UserError, choose
from sumbook.experiments.fast.agreement import objection
from sumbook.experiments.fast.search import FastBeamSearch
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.devices import pick_device
from sumbook.nn.batch import Batch, Pair, Source, collate, encode
from sumbook.nn.summarizer import Summarizer
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.search.beam import BeamSearch, Bonus, Hypothesis, Watched, together
from sumbook.search.consensus import by_consensus
from sumbook.search.constraints import allowed_words
from sumbook.search.extractive import extractive_bonus
from sumbook.search.sampling import Sampling
from sumbook.search.selection import selection_bonus
from sumbook.search.settings import SearchSettings
from sumbook.text.features import WordFeatures
from sumbook.text.reading import Tokens, read_source, read_target
from sumbook.text.scripts import joined
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.batching import in_length_order

HYPOTHESES = 320  # at once on a CPU, unless the caller names a batch size


class Forced(NamedTuple):
    log_probabilities: list[float]  # of each token, and last of the end symbol
    attention: list[list[float]] | None  # [T, S], as each token was written


@dataclass(frozen=True)
class Writer:
    network: Summarizer
    recipe: SummarizerRecipe
    vocabulary: Vocabulary
    features: WordFeatures | None = None
    any_script: bool = True  # see `tokenize`
    borrowed_vocabulary: bool = False  # see `Card`

    @classmethod
    def load(cls, model: str | Path, device: str = "auto") -> "Writer":
        """From a committed model's name, or a run's folder."""
        return cls.of(model_files.load(model, pick_device(device)))

    @classmethod
    def of(cls, model: model_files.LoadedModel) -> "Writer":
        if not isinstance(model.network, Summarizer):
            raise UserError("That model labels reviews and writes nothing: use `sumbook explain`.")
        card = model.card
        reading = card.vocabulary, card.features, card.any_script, card.borrowed_vocabulary
        return cls(model.network, model.recipe, *reading)

    def decoding(self, changes: Mapping[str, object]) -> "Writer":
        """The same network under other search settings."""
        for name in changes:
            choose("decoding setting", name, SearchSettings.model_fields)
        return replace(self, recipe=self.recipe.changed(changes))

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
        copy_only: torch.Tensor | None = None,
        on_batch: Callable[[int], object] = lambda rows: None,
    ) -> list[list[Hypothesis]]:
        """The best hypotheses for each pair's source, in the order given."""
        network, r = self.network.eval(), self.recipe
        n = r.consensus or n_best  # so that asking for more cannot change who votes
        size = batch_size or max(self.hypotheses_at_once() // max(r.beam, n * r.samples), 1)
        kind = self.kind_of_search()
        found: dict[int, list[Hypothesis]] = {}
        for rows in in_length_order([len(pair) for pair in pairs], size):
            source = self.collate([pairs[row] for row in rows]).source
            candidates = network.shortlist.for_each_input(source, r.frequent_words)
            allowed = allowed_words(candidates.words, candidates.source, r, copy_only)
            allowed &= candidates.real
            bonus = together(self.bonuses(source, candidates.source))
            search = kind(candidates.words, allowed, r, n, bonus, watch, source.words)
            best = search.run(*network.stepper(source, candidates))
            if len(best) != len(rows) or not all(0 < len(each) <= n for each in best):
                raise UserError(f"{kind.__name__}.run must give each input 1 to {n} hypotheses.")
            best = [by_consensus(each)[:n_best] for each in best] if r.consensus else best
            found.update(zip(rows, best))
            on_batch(len(rows))
        return [found[row] for row in range(len(pairs))]

    def kind_of_search(self) -> type[BeamSearch]:
        if own := self.network.search:
            if not (isinstance(own, type) and issubclass(own, BeamSearch)):
                raise UserError("Your search must be a subclass of sumbook.search.beam.BeamSearch.")
            if self.recipe.samples and not issubclass(own, Sampling):
                raise UserError(f"{own.__name__} does not sample: leave out temperature and top_p.")
            return own
        if self.recipe.samples:
            return Sampling
        return BeamSearch if objection(BeamSearch) else FastBeamSearch

    def hypotheses_at_once(self) -> int:
        """Inputs in a batch × beam. A GPU's time goes on launching kernels, so it takes as many as
        fit in about 2 GB, were each to have its own scores and its own copy of the source."""
        r = self.recipe
        each = (r.frequent_words or len(self.network.output)) + 200 * r.max_source_words
        return HYPOTHESES if self.network.output.bias.is_cpu else max(2**27 // each, HYPOTHESES)

    def bonuses(self, source: Source, columns: torch.Tensor) -> list[Bonus]:
        """The rewards that the settings ask for. `columns` [B, S] has each source word's."""
        network, r, found = self.network, self.recipe, []
        if any(r.extractive_weights):
            found.append(extractive_bonus(columns, r.extractive_weights))
        if any(r.selection_weights):
            if not network.selector:
                raise UserError("This model has no content selector: set selection_weights to 0,0.")
            chances = network.selector(network.encode(source), source).sigmoid()
            chances = chances * source.mask[..., None]
            found.append(selection_bonus(columns, chances, r.selection_weights))
        return found

    def text(self, hypothesis: Hypothesis, source: Tokens) -> str:
        words = self.vocabulary.decode(hypothesis.words, source.words)
        return joined(words) if self.any_script else " ".join(words)

    def write(self, sources: Sequence[Tokens], batch_size: int | None = None) -> list[str]:
        found = self.search([self.pair(source) for source in sources], batch_size=batch_size)
        return [self.text(best, source) for (best,), source in zip(found, sources)]

    def summarize(self, texts: Sequence[str]) -> list[str]:
        """The model's own tokens for each text. `Headlines` gives a person readable ones."""
        return self.write([self.read(text) for text in texts])

    def own_summary(self, source: Tokens) -> tuple[list[str], Batch]:
        """The words that the model writes, and a batch of one that has them as its target."""
        ((best,),) = self.search([self.pair(source)])
        words = self.vocabulary.decode(best.words, source.words)
        return words, self.collate([encode(source, words, self.vocabulary, self.features)])

    @torch.no_grad()
    def force(self, source: Tokens, summary: Sequence[str]) -> Forced:
        """Forced decoding: what the model makes of a given summary."""
        batch = self.collate([encode(source, summary, self.vocabulary, self.features)])
        log_p = self.network.eval().log_likelihood(batch)[0]
        scores = self.network.read(batch).scores
        attention = None if scores is None else scores[0, :-1].softmax(dim=-1).tolist()
        return Forced(log_p.tolist(), attention)
