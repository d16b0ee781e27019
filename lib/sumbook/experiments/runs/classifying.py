"""Training a review classifier and scoring it."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch

from sumbook.corpora.reviews import Review, collate, hold_out, read_reviews
from sumbook.corpora.store import Split, load_split, split_file
from sumbook.errors import UserError
from sumbook.experiments.records.record import Evidence, Record, Run, write_record
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.checking import require_sound
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.networks import batch_device, make_network
from sumbook.experiments.runs.progress import terminal
from sumbook.experiments.runs.reader import LABELS, Reader
from sumbook.experiments.runs.training import RunTrainer
from sumbook.experiments.studies import study_of
from sumbook.papers.recipes import ClassifierRecipe, Recipe
from sumbook.saliency.reviews import sentence_embeddings
from sumbook.scoring.signature import TestSet
from sumbook.scoring.statistics import Measure
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.loop import row_losses


def run_classifier(job: Job) -> Record:
    """Train and score. The record of any further tests goes in a folder inside the job's."""
    whole = job.split("train")
    train, valid = training_splits(whole, job.recipe)
    if len({row["label"] for row in train.rows}) < 2:
        raise UserError(f"The training rows of {job.corpus} need both labels, 0 and 1.")
    test = job.split("test") if job.test else None  # read now, so a bad file costs no training
    further = study_of(job.paper.chapter).further_tests(job)

    reviews = read_reviews(train)
    ClassifierTrainer(job, job.describe([whole, valid]), reviews, read_reviews(valid)).complete()

    model = model_files.load(job.folder, job.device)
    assess, run = assessor(model, reviews), model.card.run
    evidence, outputs = {"valid": assess(valid)[0]}, None
    if test:
        evidence["test"], outputs = assess(test)
    if further:
        found = {split.name: assess(split)[0] for split in further}
        also = run.model_copy(update={"trained": run.provenance, "seconds": job.seconds})
        write_record(job.folder / further[0].corpus, also, found, None)
    run = run.model_copy(update={"seconds": job.seconds})
    return write_record(job.folder, run, evidence, outputs)


class ClassifierTrainer(RunTrainer):
    def __init__(self, job: Job, run: Run, train: Sequence[Review], valid: Sequence[Review]):
        if job.start:
            words = job.start.card.vocabulary
        else:
            min_count = job.recipe_as(ClassifierRecipe).min_count
            words = Vocabulary.build((review.words for review in train), min_count=min_count)
        torch.manual_seed(job.seed)
        network = make_network(job.variant.build, job.recipe, words).to(job.device)
        if not job.earlier:
            require_sound(network, job.recipe, job.variant.name)
        self.vocabulary = words
        self.whole_batch = partial(
            collate, vocabulary=words, device=batch_device(network, job.device)
        )
        encoded = [review.encoded(words) for review in train]
        super().__init__(job, run, network, encoded, valid, self.whole_batch)

    def curve_figures(self) -> dict[str, float]:
        losses = row_losses(self.network, self.valid, self.whole_batch, self.settings.batch_size)
        return {"accuracy": 100 * float(np.mean(losses[:, 0] < np.log(2)))}  # p(true label) > 1/2

    def save_model(self, run: Run) -> None:
        folder, code = self.job.folder / model_files.MODEL, self.job.variant.code
        model_files.save(folder, self.network, run, self.vocabulary, code=code)


def training_splits(whole: Split, recipe: Recipe) -> tuple[Split, Split]:
    """The corpus's own validation split if it has one, or else rows held out of `whole`."""
    if split_file(whole.corpus, "valid", "labels"):
        return whole, load_split(whole.corpus, "valid", "labels", recipe.valid_rows)
    return hold_out(whole, recipe.valid_rows)


def training_reviews(model: model_files.LoadedModel) -> Sequence[Review] | None:
    """What a saved model was trained on, if this machine has that corpus."""
    run = model.card.run
    if not split_file(run.corpus, "train", "labels"):
        return None
    whole = load_split(run.corpus, "train", "labels", model.recipe.train_rows)
    if whole.hash != run.data["train"].hash:
        raise UserError(f"The training split of {run.corpus} has changed since this model ran.")
    train, _ = training_splits(whole, model.recipe)
    return read_reviews(train, model.card.any_script)


def assessor(
    model: model_files.LoadedModel, train: Sequence[Review] | None
) -> Callable[[Split], tuple[Evidence, list[str]]]:
    """A function that gives every measure of the model on a split, and the predicted labels."""
    reader = Reader.of(model)
    more = study_of(model.card.run.chapter).review_measures(model, train)

    def assess(split: Split) -> tuple[Evidence, list[str]]:
        print(f"Scoring the {split.name} split of {split.corpus}.", file=terminal())
        reviews = read_reviews(split, reader.any_script)
        predicted = predictions(reader, reviews)
        right = predicted == [review.label for review in reviews]
        measures = {"accuracy": Measure("mean", right), **more(split, reviews)}
        return Evidence(TestSet.of(split), "labels", 1, measures), [LABELS[p] for p in predicted]

    return assess


@torch.no_grad()
def predictions(reader: Reader, reviews: Sequence[Review]) -> np.ndarray:
    network = reader.network
    logits = [
        network.classify(sentence_embeddings(network, batch), batch.sizes)
        for batch in reader.batches(reviews)
    ]
    return torch.cat(logits).argmax(dim=-1).cpu().numpy()
