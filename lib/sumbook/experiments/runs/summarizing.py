"""Training a summarizer and scoring it."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import torch

from sumbook.corpora.prepared import Pairs, Prepared
from sumbook.corpora.store import Split
from sumbook.corpora.texts import Joined
from sumbook.experiments.records.record import Evidence, Record, Run, write_record
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.networks import batch_device, make_network
from sumbook.experiments.runs.preparing import training_split
from sumbook.experiments.runs.progress import terminal
from sumbook.experiments.runs.resuming import taken_over
from sumbook.experiments.runs.scoring import summary_evidence
from sumbook.experiments.runs.writer import Writer
from sumbook.experiments.studies.lopyrev2015 import can_probe, unit_study
from sumbook.experiments.studies.nallapati2016 import pointer_measures
from sumbook.experiments.studies.rush2015 import tune, tuning_split
from sumbook.nn.batch import Pair, collate
from sumbook.nn.embeddings import WordEmbedding
from sumbook.nn.encoders import NoEncoder
from sumbook.nn.summarizer import Summarizer
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.scoring.signature import TestSet
from sumbook.scoring.statistics import Measure
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.loop import row_losses


def run_summarizer(job: Job, trained: Path | None = None) -> Record:
    """Train, tune if the recipe says so, and score. `trained` is the folder of a run whose
    training was the same as this one's would be, so that its network can serve again."""
    valid = job.split("valid")
    test = job.split("test") if job.test else None  # read now, so a bad file costs no training
    if trained is None:
        train_network(job, training_split(job.corpus, job.recipe), valid)
    model = model_files.load(trained or job.folder, job.device)
    writer, run = Writer.of(model), model.card.run
    run, writer = taken_over(run, job.describe([])), replace(writer, recipe=job.recipe)

    if getattr(job.recipe, "tune_extractive", False):
        tuning = tuning_split(job, valid)
        writer = writer.decoding({"extractive_weights": tune(writer, tuning)})
        notes = run.notes | {"tuned_on": f"{tuning.corpus}/{tuning.name}"}
        run = run.model_copy(
            update={"recipe": writer.recipe.model_dump(mode="json"), "notes": notes}
        )
    if can_probe(writer.network):
        torch.manual_seed(job.seed)
        untrained = cast(Summarizer, make_network(job.paper.build, job.recipe, writer.vocabulary))
        study = unit_study(writer, untrained.to(job.device), [row["source"] for row in valid.rows])
        run = run.model_copy(update={"notes": run.notes | {"attention_units": study}})
    model_files.save(
        job.folder / model_files.MODEL, writer.network, run, writer.vocabulary, writer.features
    )

    evidence, outputs = {"valid": assess(writer, valid)[0]}, None
    if test:
        evidence["test"], outputs = assess(writer, test)
    return write_record(
        job.folder, run.model_copy(update={"seconds": job.seconds}), evidence, outputs
    )


def fingerprint(vocabulary: Vocabulary) -> str:
    """Perplexities compare only between models that predict the same words."""
    words = sorted(vocabulary.words[: vocabulary.target_size])
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]


def train_network(job: Job, train: Prepared, valid: Split) -> None:
    recipe: SummarizerRecipe = job.recipe
    vocabulary = job.start.card.vocabulary if job.start else train.vocabulary()
    features = train.features(vocabulary)
    if features and job.start:  # the loaded weights learnt that model's IDF bins
        features = job.start.card.features or features

    torch.manual_seed(job.seed)
    network = make_network(job.paper.build, recipe, vocabulary)
    assert isinstance(network, Summarizer)
    if (recipe.word2vec_epochs or recipe.neighbours) and not job.earlier:
        texts = Joined(train.sources, train.targets)
        start_from_word2vec(network, texts, vocabulary, recipe, job.seed)
    writer = Writer(network, recipe, vocabulary, features)

    def bleu() -> dict[str, float]:
        if not recipe.bleu_rows:
            return {}
        some = Split(valid.corpus, valid.name, valid.rows[: recipe.bleu_rows])
        summaries = writer.write([writer.read(row["source"]) for row in some.rows])
        return {"bleu": summary_evidence(summaries, some).measures["bleu"].value}

    pairs = Pairs(train, vocabulary, features)
    predicts = fingerprint(vocabulary) + ("+source" if network.switch else "")
    run: Run = job.describe([train, valid], vocabulary=predicts)
    examples = pairs, pairs_of(writer, valid)
    batch = partial(collate, device=batch_device(network, job.device))
    job.fit(network, examples, batch, run, vocabulary, features, monitor=bleu)


@torch.no_grad()
def start_from_word2vec(
    network: Summarizer,
    texts: Iterable[list[str]],
    vocabulary: Vocabulary,
    recipe: SummarizerRecipe,
    seed: int,
) -> None:
    """Each vector is centred and set to the length of a random one, since word2vec's vectors
    share one large direction and grow with a word's frequency."""
    from sumbook.text.word2vec import word_vectors  # slow to import

    found = word_vectors(texts, vocabulary, recipe.embedding, seed, recipe.word2vec_epochs or 5)
    vectors = torch.from_numpy(found)
    seen = vectors.any(dim=-1, keepdim=True)
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(dim=0)) * seen
    if recipe.neighbours:
        network.shortlist.find_neighbours(vectors)
    if not recipe.word2vec_epochs:  # the neighbours were all that was wanted
        return
    vectors *= recipe.embedding_scale * recipe.embedding**0.5
    for table in {network.embedding, *network.decoder.modules()}:
        if isinstance(table, WordEmbedding) and table.embedding_dim == recipe.embedding:
            rows = slice(table.num_embeddings)
            table.weight.copy_(vectors[rows].where(seen[rows], table.weight))


def pairs_of(writer: Writer, split: Split) -> list[Pair]:
    return [writer.pair(writer.read(row["source"]), row["targets"][0]) for row in split.rows]


def assess(writer: Writer, split: Split) -> tuple[Evidence, list[str] | None]:
    """Every measure of a model on a split, and its summaries. Perplexity is that of each row's
    first reference. A model that cannot see the source has nothing else."""
    sources = [writer.read(row["source"]) for row in split.rows]
    if cut := sum(source.cut for source in sources):
        rows = f"{cut:,} of the {len(sources):,} {split.name} sources"
        print(f"The model reads only the start of {rows}.", file=terminal())
    pairs = [writer.pair(source, row["targets"][0]) for source, row in zip(sources, split.rows)]
    losses = row_losses(writer.network, pairs, writer.collate, writer.recipe.batch_size)
    measures = {"perplexity": Measure("perplexity", losses)}
    if isinstance(writer.network.encoder, NoEncoder):
        return Evidence(TestSet.of(split), "perplexity", 1, measures), None

    found = [best for (best,) in writer.search(pairs)]
    summaries = [writer.text(best, source) for best, source in zip(found, sources)]
    if writer.network.switch:
        measures |= pointer_measures(writer, pairs, found)
    evidence = summary_evidence(summaries, split)
    return replace(evidence, measures={**evidence.measures, **measures}), summaries
