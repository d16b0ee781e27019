"""Training a review classifier, and scoring the sentences that it extracts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from sumbook.corpora.reviews import Review, collate, hold_out, read_reviews
from sumbook.corpora.store import SAMPLE, Split, load_split, split_file
from sumbook.errors import UserError
from sumbook.experiments.records.record import Evidence, Record, write_record
from sumbook.experiments.runs import custom_variants, model_files, rationales
from sumbook.experiments.runs.job import Job, first_rows
from sumbook.experiments.runs.linear import NaiveBayes, Word2VecClassifier, add_up
from sumbook.experiments.runs.networks import batch_device, make_network
from sumbook.experiments.runs.progress import terminal
from sumbook.experiments.runs.rankings import (
    OF_THE_NETWORK,
    Linear,
    Rankings,
    blind_rankings,
    network_rankings,
)
from sumbook.experiments.runs.reader import LABELS, Reader
from sumbook.papers.denil2014 import Recipe
from sumbook.saliency.extraction import extract, share_of
from sumbook.saliency.faithfulness import faithfulness
from sumbook.saliency.reviews import sentence_embeddings, sentence_scores
from sumbook.scoring.signature import TestSet
from sumbook.scoring.statistics import Measure
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.loop import row_losses

COUNTS, PERCENTS = (2, 3, 4, 5), (20, 25, 33, 50)  # the extract sizes of Table 1
AT_EVERY_SIZE = ("convnet", "word2vec", "random", "bayes")  # the others keep two sentences
TESTED_FOR_FAITH = ("convnet", "signed", "norm", "deletion", "untrained", "random")


def run_classifier(job: Job) -> Record:
    """Train and score. If this machine has the human rationales, a second record, in a folder of
    their name inside the job's, scores the same weights on them."""
    whole = job.split("train")
    train, valid = training_splits(whole, job.recipe)
    if len({row["label"] for row in train.rows}) < 2:
        raise UserError(f"The training rows of {job.corpus} need both labels, 0 and 1.")
    test = job.split("test") if job.test else None
    marked = rationale_splits(job)

    reviews, held = read_reviews(train), read_reviews(valid)
    vocabulary = Vocabulary.build((r.words for r in reviews), min_count=job.recipe.min_count)
    if job.start:
        vocabulary = job.start.card.vocabulary
    torch.manual_seed(job.seed)
    network = make_network(job.paper.build, job.recipe, vocabulary)
    batch = partial(collate, vocabulary=vocabulary, device=batch_device(network, job.device))

    def accuracy() -> dict[str, float]:
        losses = row_losses(network, held, batch, job.recipe.batch_size)[:, 0]
        return {"accuracy": 100 * float(np.mean(losses < np.log(2)))}  # p(true label) > 1/2

    described = job.describe([whole, valid])
    examples = [review.encoded(vocabulary) for review in reviews], held
    job.fit(network, examples, batch, described, vocabulary, monitor=accuracy)

    model = model_files.load(job.folder, job.device)
    assess, run = Assessor.of(model, reviews), model.card.run
    evidence, outputs = {"valid": assess(valid, held)[0]}, None
    if test:
        evidence["test"], outputs = assess(test)
    if marked:
        found = {split.name: assess(split)[0] for split in marked}
        also = run.model_copy(update={"trained": run.provenance, "seconds": job.seconds})
        write_record(job.folder / rationales.CORPUS, also, found, None)
    run = run.model_copy(update={"seconds": job.seconds})
    return write_record(job.folder, run, evidence, outputs)


def training_splits(whole: Split, recipe: Recipe) -> tuple[Split, Split]:
    """The corpus's own validation split if it has one, or else rows held out of `whole`."""
    if split_file(whole.corpus, "valid", "labels"):
        return whole, first_rows(load_split(whole.corpus, "valid", "labels"), recipe)
    return hold_out(whole, recipe.valid_rows)


def rationale_splits(job: Job) -> list[Split]:
    """Those that this machine has. No model has trained on them, so each is a test, kept apart."""
    if not job.test or job.scale == "smoke" or job.corpus in (SAMPLE, rationales.CORPUS):
        return []
    names = [n for n in ("train", "valid", "test") if split_file(rationales.CORPUS, n, "labels")]
    if not names:
        print(f"No {rationales.CORPUS} corpus: agreement with people is left out.", file=terminal())
    return [load_split(rationales.CORPUS, name, "labels") for name in names]


def assessor(model: model_files.Saved) -> Callable[[Split], tuple[Evidence, list[str] | None]]:
    """Score a saved model. The linear classifiers are not saved, so they are fitted again."""
    run = model.card.run
    if not split_file(run.corpus, "train", "labels"):
        missing = "naive Bayes and word2vec, which train on it, are left out"
        print(f"This machine has no {run.corpus} corpus: {missing}.", file=terminal())
        return Assessor.of(model, None)
    whole = first_rows(load_split(run.corpus, "train", "labels"), model.recipe)
    if whole.hash != run.data["train"].hash:
        raise UserError(f"The training split of {run.corpus} has changed since this model ran.")
    train, _ = training_splits(whole, model.recipe)
    return Assessor.of(model, read_reviews(train, model.card.any_script))


@dataclass(frozen=True)
class Assessor:
    reader: Reader
    untrained: Reader  # the same network, with the random weights that it started from
    linear: Linear | None
    seed: int

    @classmethod
    def of(cls, model: model_files.Saved, train: Sequence[Review] | None) -> "Assessor":
        reader, r, run = Reader.of(model), model.recipe, model.card.run
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(run.seed)
            build = custom_variants.paper_for(run.chapter, run.variant).build
            fresh = make_network(build, r, reader.vocabulary)
        untrained = model_files.Saved(fresh.to(reader.network.output.bias.device), r, model.card)
        linear = None
        if train:
            print("Fitting naive Bayes and word2vec.", file=terminal())
            settings = reader.vocabulary, r.word2vec_size, r.word2vec_epochs, run.seed
            linear = Linear(NaiveBayes(train), Word2VecClassifier(train, *settings))
        return cls(reader, Reader.of(untrained), linear, run.seed)

    def __call__(
        self, split: Split, reviews: Sequence[Review] | None = None
    ) -> tuple[Evidence, list[str]]:
        """Every measure on a split, and the predicted labels."""
        print(f"Scoring the {split.name} split of {split.corpus}.", file=terminal())
        reviews = reviews or read_reviews(split, self.reader.any_script)
        sizes, labels = np.array([(len(review), review.label) for review in reviews]).T
        rankings = network_rankings(self.reader, reviews, OF_THE_NETWORK)
        rankings |= network_rankings(self.untrained, reviews, {"untrained": sentence_scores})
        rankings |= blind_rankings(reviews, self.seed)

        predicted, measures = self.of_the_network(reviews, rankings, sizes)
        guesses = {"accuracy": predicted}
        if self.linear:
            bayes, word2vec = self.linear.bayes, self.linear.word2vec
            counts, evidence = bayes.count(reviews), word2vec.evidence(reviews)
            rankings |= {"word2vec": np.abs(evidence), "bayes": bayes.sentence_scores(counts)}
            guesses["word2vec_accuracy"] = word2vec.predict(evidence, sizes)
            for name, chosen in extracts(rankings, sizes).items():
                guesses[name] = bayes.predict(add_up(counts, sizes, chosen))
        measures = {name: Measure("mean", g == labels) for name, g in guesses.items()} | measures
        if "rationales" in split.rows[0]:
            marked = rationales.marked_sentences(split, reviews)
            measures |= rationales.agreement(rankings, marked, sizes)
        return Evidence(TestSet.of(split), "labels", 1, measures), [LABELS[p] for p in predicted]

    @torch.no_grad()
    def of_the_network(
        self, reviews: Sequence[Review], rankings: Rankings, sizes: np.ndarray
    ) -> tuple[np.ndarray, dict[str, Measure]]:
        """Its predictions, and how much of their probability, in whole points, rests on each
        method's two sentences."""
        network = self.reader.network
        s = torch.cat([sentence_embeddings(network, b) for b in self.reader.batches(reviews)])
        counts = torch.from_numpy(sizes).to(s.device)
        measures = {}
        for name in TESTED_FOR_FAITH:
            chosen = torch.from_numpy(extract(rankings[name], sizes, 2)).to(s.device)
            losses = faithfulness(network, s, counts, chosen)
            for test, lost in zip(("comprehensiveness", "sufficiency"), losses):
                measures[f"{test}_{name}"] = Measure("average", (100 * lost).round().cpu().numpy())
        return network.classify(s, counts).argmax(dim=-1).cpu().numpy(), measures


def extracts(rankings: Rankings, sizes: np.ndarray) -> dict[str, np.ndarray]:
    """The sentences that naive Bayes is shown [N], by the name of the measure."""
    quotas: dict[str, int | np.ndarray] = {str(m): m for m in COUNTS}
    quotas |= {f"{percent}pct": share_of(sizes, percent) for percent in PERCENTS}
    found = {"whole": np.ones(sizes.sum(), dtype=bool)}
    for method, scores in rankings.items():
        for size in quotas if method in AT_EVERY_SIZE else ["2"]:
            name = method if method == "first_last" else f"{method}_{size}"
            found[name] = extract(scores, sizes, quotas[size])
    return found
