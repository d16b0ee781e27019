"""Training a summarizer and scoring it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch

from sumbook.corpora.prepared import Pairs, Prepared
from sumbook.corpora.store import Split
from sumbook.experiments.records.record import Evidence, Record, Run, sha256, write_record
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.checking import make_room_for_extra_loss, require_sound
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.networks import batch_device, make_network
from sumbook.experiments.runs.progress import progress_bar, terminal
from sumbook.experiments.runs.scoring import summary_evidence
from sumbook.experiments.runs.training import RunTrainer
from sumbook.experiments.runs.word_vectors import start_from_word2vec
from sumbook.experiments.runs.writer import Writer
from sumbook.experiments.studies import NoStudy, study_of
from sumbook.nn.batch import Batch, Pair, collate
from sumbook.nn.encoders import NoEncoder
from sumbook.nn.summarizer import Summarizer
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.scoring.signature import TestSet
from sumbook.scoring.statistics import Measure
from sumbook.text.reading import Tokens
from sumbook.text.vocabulary import PAD, Vocabulary
from sumbook.training.loop import Collate, row_losses


def run_summarizer(job: Job, trained: Path | None = None) -> Record:
    """Train, do the paper's own study, and score. `trained` is the folder of a run whose training
    was the same as this one's would be, so that its network can serve again."""
    valid = job.split("valid")
    test = job.split("test") if job.test else None  # read now, so a bad file costs no training
    if trained is None:
        SummarizerTrainer(job, job.prepared(), valid).complete()
    model = model_files.load(trained or job.folder, job.device)
    writer = replace(Writer.of(model), recipe=job.recipe_as(SummarizerRecipe))
    run = describe_reused_run(model.card.run, job.run)

    study = study_of(job.paper.chapter)
    writer, notes = study.after_training(job, writer, valid)
    recipe = writer.recipe.model_dump(mode="json")
    run = run.model_copy(update={"recipe": recipe, "notes": run.notes | notes})
    save_summarizer(job, writer, run)

    evidence, outputs = {"valid": assess(writer, valid, study)[0]}, None
    if test:
        evidence["test"], outputs = assess(writer, test, study)
    run = run.model_copy(update={"seconds": job.seconds})
    return write_record(job.folder, run, evidence, outputs)


def describe_reused_run(trained: Run, now: Run) -> Run:
    """The account of a run that scores a trained network, its own or one that it shares. It names
    the code that scored. If other code trained, that becomes an earlier attempt."""
    attempts, code = trained.notes.get("resumed", []), {"commit", "uncommitted", "versions"}
    was, new = (run.provenance.model_dump(include=code) for run in (trained, now))
    if other := {name: value for name, value in was.items() if value != new[name]}:
        attempts = [*attempts, {"until": trained.examples, **other}]
    mine = now.model_dump(include={"variant", "recipe", "overrides", "command", "notes"})
    of_training = {"resumed": attempts, "precision": trained.notes.get("precision")}
    of_training["departures"] = trained.notes.get("departures")
    mine["notes"] |= {name: note for name, note in of_training.items() if note}
    return trained.model_copy(
        update=mine | {"provenance": trained.provenance.model_copy(update=new)}
    )


def fingerprint(vocabulary: Vocabulary) -> str:
    """Perplexities compare only between models that predict the same words."""
    words = sorted(vocabulary.words[: vocabulary.target_size])
    return sha256(" ".join(words).encode())[:12]


def untrained_writer(job: Job, train: Prepared) -> Writer:
    recipe = job.recipe_as(SummarizerRecipe)
    vocabulary = job.start.card.vocabulary if job.start else train.vocabulary()
    features = train.features(vocabulary)
    if features and job.start:  # the loaded weights learnt that model's IDF bins
        features = job.start.card.features or features

    torch.manual_seed(job.seed)
    network = make_network(job.variant.build, recipe, vocabulary)
    assert isinstance(network, Summarizer)
    if (recipe.word2vec_epochs or recipe.neighbours) and not job.earlier:
        start_from_word2vec(network, train, vocabulary, recipe, job.seed)
    network.to(job.device)
    if not job.earlier:
        require_sound(network, recipe, job.variant.name)
    make_room_for_extra_loss(network, recipe)
    return Writer(network, recipe, vocabulary, features)


def training_pairs(writer: Writer, train: Prepared) -> Pairs:
    return Pairs(train, writer.vocabulary, writer.features, writer.recipe.sort_by_summary)


def training_collate(job: Job, writer: Writer) -> Collate:
    return partial(collate, device=batch_device(writer.network, job.device))


class SummarizerTrainer(RunTrainer):
    def __init__(self, job: Job, train: Prepared, valid: Split):
        self.writer = writer = untrained_writer(job, train)
        self.valid_split = valid
        predicts = fingerprint(writer.vocabulary) + ("+source" if writer.network.switch else "")
        run = job.describe([train, valid], vocabulary=predicts)
        pairs = training_pairs(writer, train)
        held = pairs_of(writer, valid)
        super().__init__(job, run, writer.network, pairs, held, training_collate(job, writer))

    def curve_figures(self) -> dict[str, float]:
        return curve_figures(self.writer, self.valid_split, self.valid)

    def save_model(self, run: Run) -> None:
        save_summarizer(self.job, self.writer, run)


def save_summarizer(job: Job, writer: Writer, run: Run) -> None:
    folder, code = job.folder / model_files.MODEL, job.variant.code
    model_files.save(folder, writer.network, run, writer.vocabulary, writer.features, code)


def curve_figures(writer: Writer, valid: Split, pairs: Sequence[Pair]) -> dict[str, float]:
    """What a summarizer adds to each point of its training curve."""
    figures = {}
    if (spread := attention_spread(writer.network, writer.collate(pairs[:64]))) is not None:
        figures["attention_spread"] = round(spread, 4)
    if writer.recipe.bleu_rows:
        some = Split(valid.corpus, valid.name, valid.rows[: writer.recipe.bleu_rows])
        summaries = writer.write([writer.read(row["source"]) for row in some.rows])
        figures["bleu"] = summary_evidence(summaries, some).measures["bleu"].value
    return figures


def pairs_of(writer: Writer, split: Split) -> list[Pair]:
    return [writer.pair(writer.read(row["source"]), row["targets"][0]) for row in split.rows]


def assess(writer: Writer, split: Split, study: NoStudy) -> tuple[Evidence, list[str] | None]:
    """`measure_on`, in view of the person who is waiting."""
    sources = [writer.read(row["source"]) for row in split.rows]
    if cut := sum(source.cut for source in sources):
        rows = f"{cut:,} of the {len(sources):,} {split.name} sources"
        print(f"The model reads only the start of {rows}.", file=terminal())
    with progress_bar(f"scoring {split.name}", len(split), " rows", delay=1) as bar:
        return measure_on(writer, split, sources, study, bar.update)


def measure_on(
    writer: Writer,
    split: Split,
    sources: list[Tokens],
    study: NoStudy,
    on_batch: Callable[[int], object] = lambda rows: None,
) -> tuple[Evidence, list[str] | None]:
    """Every measure of a model on a split, and its summaries. Perplexity is that of each row's
    first reference. A model that cannot see the source has nothing else."""
    pairs = [writer.pair(source, row["targets"][0]) for source, row in zip(sources, split.rows)]
    losses = row_losses(writer.network, pairs, writer.collate, writer.recipe.batch_size)
    measures = {"perplexity": Measure("perplexity", losses)}
    if any(isinstance(part, NoEncoder) for part in writer.network.modules()):
        return Evidence(TestSet.of(split), "perplexity", 1, measures), None

    found = [best for (best,) in writer.search(pairs, on_batch=on_batch)]
    summaries = [writer.text(best, source) for best, source in zip(found, sources)]
    measures |= study.summary_measures(writer, pairs, found)
    device = writer.network.output.bias.device
    evidence = summary_evidence(summaries, split, writer.recipe.judged_rows, device)
    return replace(evidence, measures={**evidence.measures, **measures}), summaries


@torch.no_grad()
def attention_spread(network: Summarizer, batch: Batch) -> float | None:
    """The attention's entropy along the reference summaries, as a share of the most that it could
    be: 0 if each step looks at one word, and 1 if at all alike. None if there is no attention.
    The loss can fall while attention is locked on one word, so every training curve has this."""
    scores = network.eval().read(batch).scores  # [B, T, S]
    if scores is None:
        return None
    real = batch.target != PAD
    entropy = torch.special.entr(scores[real].softmax(dim=-1)).sum()
    most = scores[real].isfinite().sum(dim=-1).log().sum()
    return float(entropy / most) if most else None
