"""The models that a lab takes apart, and the small ones that it trains."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from tqdm import tqdm

from sumbook.corpora.store import SAMPLE, load_split, split_file
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.reader import Reader
from sumbook.experiments.runs.training import flushing_denormals
from sumbook.experiments.runs.writer import Writer
from sumbook.nn.batch import Pair, collate, encode
from sumbook.nn.summarizer import Summarizer
from sumbook.papers import get_paper
from sumbook.scoring.effects import Seeds, difference
from sumbook.scoring.statistics import Difference, Measure
from sumbook.text.reading import read_source, read_target
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.loop import Trainer, mean_loss, row_losses

REUTERS = "reuters21578"
SMALL: dict[str, Any] = {
    "preprocessing": "plain",
    "sentences": 1,
    "max_source_words": 30,
    "shared_embeddings": True,
    "frequency_bias": True,
    "embedding_scale": 0.25,
    "batch_size": 64,
    "schedule": "linear",
    "clip": 1.0,
}


def book_and_copy(chapter: str) -> tuple[Any, Any]:
    """A committed model, and a copy in which no faster twin goes round a student's part."""
    saved = model_files.load(chapter, torch.device("cpu"))
    plain = get_paper(chapter).build(saved.recipe, saved.card.vocabulary).eval()
    plain.load_state_dict(saved.network.state_dict())
    kind = Writer if isinstance(plain, Summarizer) else Reader
    return kind.of(saved), kind.of(replace(saved, network=plain))


def best_corpus() -> str:
    return REUTERS if split_file(REUTERS, "train") else SAMPLE


class Experiment:
    """Small models of one chapter, which differ only in what the student changes. They are judged
    on the validation split, since students will try many things. `batches` is the budget."""

    def __init__(self, chapter: str, corpus: str, batches: int, seed: int, **settings: Any):
        self.paper, self.seed, values = get_paper(chapter), seed, SMALL | settings
        budget = dict.fromkeys(["examples", "validate_every"], batches * values["batch_size"])
        self.recipe = r = self.paper.recipe.checked(values | budget)

        train, valid = (load_split(corpus, split).rows for split in ("train", "valid"))
        sources = [read_source(row["source"], r) for row in train + valid]
        targets = [read_target(row["targets"][0], r) for row in train + valid]
        n, words = len(train), [source.words for source in sources]
        self.vocabulary = Vocabulary.build(words[:n], targets[:n], size=r.vocabulary)
        pairs = [encode(s, t, self.vocabulary, None) for s, t in zip(sources, targets)]
        self.train: list[Pair] = pairs[:n]
        self.valid: list[Pair] = pairs[n:]
        self.valid_sources, self.references = sources[n:], [row["targets"] for row in valid]

        print(f"{corpus}: {n:,} pairs to train on, and {len(valid):,} to judge the models by.")
        if corpus == SAMPLE:
            print("These pairs are made up, and too few. The run is a rehearsal, not a result.")

    def untrained(self, **changes: Any) -> Summarizer:
        torch.manual_seed(self.seed)
        return self.paper.build(self.recipe.changed(changes), self.vocabulary)

    def fit(self, network: Summarizer, watch: Callable[[], object] = lambda: None) -> Writer:
        """Train it with the book's loop, and call `watch` after each update."""

        class Watched(Trainer):
            def after_step(self, validated: bool) -> None:
                bar.update(self.state.history.examples - bar.n)
                watch()

        before = mean_loss(row_losses(network, self.valid, collate, 64))
        with flushing_denormals(), tqdm(total=self.recipe.examples, leave=False) as bar:
            trainer = Watched(network, self.train, self.valid, collate, self.recipe, self.seed)
            after = trainer.fit().curve[-1]["valid_loss"]
        print(f"The validation loss went from {before:.2f} to {after:.2f}.")
        return Writer(network.eval(), self.recipe, self.vocabulary)

    def loss_gap(self, first: Writer, second: Writer) -> Difference:
        """The first's loss a word less the second's, with a paired 95% interval over the rows."""
        losses = (row_losses(each.network, self.valid, collate, 64) for each in (first, second))
        return difference(*(Seeds([Measure("loss", rows)]) for rows in losses))
