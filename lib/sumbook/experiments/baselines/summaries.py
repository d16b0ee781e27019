"""The baselines that need no network: those of Rush et al. (2015), leads, and two ceilings."""

from collections import Counter
from collections.abc import Callable, Sequence

import bm25s
import numpy as np

from sumbook.corpora.identity import Content, content_of
from sumbook.corpora.prepared import Prepared
from sumbook.corpora.rows import Row
from sumbook.corpora.store import Split, require
from sumbook.experiments.baselines.kneser_ney import KneserNey
from sumbook.experiments.records.record import Evidence, Record, write_record
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.scoring import summary_evidence
from sumbook.experiments.runs.summarizing import fingerprint
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.scoring.lead import first_sentences
from sumbook.scoring.signature import TestSet
from sumbook.scoring.statistics import Measure
from sumbook.scoring.words import stems
from sumbook.text.reading import read_source, read_target
from sumbook.text.vocabulary import UNK, Vocabulary

Assess = Callable[[Split], tuple[Evidence, list[str] | None]]
TRAINED = ("ir", "kneser-ney")  # the others read nothing of the training split


def prefix(source: str) -> str:
    """PREFIX: the first 75 characters, even if that cuts a word."""
    return " ".join(source.split())[:75]


def lead(source: str, words: int) -> str:
    """`lead-N`: the first N words."""
    return " ".join(source.split()[:words])


def oracle(source: str, reference: str, words: int) -> str:
    """`oracle-N`: N words of the source, in its order, chosen with the reference in hand. It takes
    those that the reference has, and fills up with the earliest others. So it shows how far
    copying alone could go on ROUGE-1."""
    tokens = [token for token in source.split() if stems(token, "ascii")]  # no punctuation
    wanted, matches = Counter(stems(reference, "ascii")), []
    for place, token in enumerate(tokens):
        if (found := Counter(stems(token, "ascii"))) <= wanted:
            wanted -= found
            matches.append(place)
    others = [place for place in range(len(tokens)) if place not in matches]
    return " ".join(tokens[place] for place in sorted([*matches, *others][:words]))


def extract(name: str, row: Row) -> str:
    """What a baseline that needs no training data writes for a row."""
    source, reference = row["source"], row["targets"][0]
    match name.split("-"):
        case ["lead", words]:
            return lead(source, int(words))
        case ["oracle", words]:
            return oracle(source, reference, int(words))
        case ["three", "sentences"]:
            return first_sentences(source)
        case ["whole", "source"]:
            return " ".join(source.split())
        case ["reference"]:
            return reference
    return prefix(source)


def retrieve(train: Sequence[list[str]], queries: Sequence[list[str]]) -> list[int]:
    """IR: for each query, the training source that BM25 ranks first; the earliest, in a tie."""
    index = bm25s.BM25()
    index.index(list(train), show_progress=False)
    return [int(index.get_scores(query).argmax()) for query in queries]


def make_baseline(
    name: str, train: Prepared | None, recipe: SummarizerRecipe
) -> tuple[Assess, Vocabulary | None]:
    """A function that scores the baseline on a split and, for a language model, its words."""

    def scored(summaries: list[str], split: Split) -> tuple[Evidence, list[str]]:
        return summary_evidence(summaries, split, recipe.judged_rows), summaries

    if name not in TRAINED:
        return lambda split: scored([extract(name, row) for row in split.rows], split), None
    assert train is not None

    def nearest(split: Split) -> tuple[Evidence, list[str]]:
        queries = [read_source(row["source"], recipe).words for row in split.rows]
        rows = retrieve(train.sources, queries)
        return scored([" ".join(train.targets[row]) for row in rows], split)

    if name == "ir":
        return nearest, None

    vocabulary = train.vocabulary()

    def ids(words: list[str]) -> list[int]:
        return [i if i < vocabulary.target_size else UNK for i in vocabulary.encode(words)]

    model = KneserNey(map(ids, train.targets), vocabulary.target_size)

    def perplexity(split: Split) -> tuple[Evidence, None]:
        losses = [model.loss(ids(read_target(row["targets"][0], recipe))) for row in split.rows]
        measures = {"perplexity": Measure("perplexity", np.array(losses))}
        return Evidence(TestSet.of(split), "perplexity", 1, measures), None

    return perplexity, vocabulary


def run_baseline(job: Job) -> Record:
    name, recipe, valid = job.variant.name, job.recipe_as(SummarizerRecipe), job.split("valid")
    train = job.prepared() if name in TRAINED or recipe.train_rows else None
    assess, vocabulary = make_baseline(name, train, recipe)
    evidence, outputs = {"valid": assess(valid)[0]}, None
    if job.test:
        evidence["test"], outputs = assess(job.split("test"))
    words = fingerprint(vocabulary) if vocabulary else None
    run = job.describe([valid], vocabulary=words, seconds=job.seconds)
    rows = Content(len(train), train.hash) if train else content_of(require(job.corpus, "train"))
    trained_on = TestSet(job.corpus, "train", rows.rows, str(rows.hash))
    run = run.model_copy(update={"data": {"train": trained_on, **run.data}})
    return write_record(job.folder, run, evidence, outputs)
