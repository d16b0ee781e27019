"""Fixtures that many tests share. PyTorch is imported inside them, so other tests start quickly."""

import gzip
import itertools
import json
import os
import signal
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest import mock

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")  # tiny models run fastest on one thread

# The toy vocabulary holds the words of the first three rows. "zebras" and "quokka" are unknown.
TOY = [
    ("the cat sat on the mat . it purred all day .", "cat sat on mat"),
    ("a dog barked", "dog barked all day"),
    ("the dog saw a cat . the cat ran . it hid .", "the cat hid"),
    ("zebras saw the zebras on a mat", "zebras saw quokka"),
]
TINY = {
    "filters": 5,
    "embedding": 8,
    "hidden": 12,
    "attention": 6,
    "layers": 2,
    "attention_units": 3,
}
BROWSER_TESTS = Path(__file__).parent / "browser"


def ctrl_c(model):
    signal.raise_signal(signal.SIGINT)


@contextmanager
def at_step(number, action):
    """Call `action(model)` just before a run's step of that number, counted from 1. A patch to the
    plain `Trainer` would set its faster twin aside, and on some processors the two round
    differently. This is no fixture, because a test's own processes use it too."""
    from sumbook.experiments.runs.training import RunTrainer

    steps, step = itertools.count(1), RunTrainer.step

    def watched(trainer, batch):
        if next(steps) == number:
            action(trainer.model)
        return step(trainer, batch)

    with mock.patch.object(RunTrainer, "step", watched):
        yield


def pytest_ignore_collect(collection_path):
    """Browser tests need a built site, so they run only when named: `pytest tests/browser`."""
    return collection_path == BROWSER_TESTS or None


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """No test, and no process that a test starts, uses the user's cache or data folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUMBOOK_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("share")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _library_counts_as_released():
    """Or runs would have other names while a contributor's edit is uncommitted."""
    from sumbook.experiments.records import provenance

    released = provenance.loaded_library()._replace(state="released")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(provenance, "loaded_library", lambda: released)
        patch.setattr(provenance, "library_in", lambda package: released)
        yield


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_is_heard():
    """A shell's background jobs ignore SIGINT, and the tests may run as one."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def toy():
    """(source, summary) texts of different lengths."""
    return TOY


@pytest.fixture(scope="session")
def untrained():
    """Makes a tiny `Writer` with seeded random weights. It takes nothing from the scales."""
    import torch

    from sumbook.experiments import small_data
    from sumbook.experiments.fast import tuned
    from sumbook.experiments.runs.writer import Writer
    from sumbook.papers import get_paper
    from sumbook.text.features import WordFeatures
    from sumbook.text.vocabulary import Vocabulary

    sources, targets = ([text.split() for text in side] for side in zip(*TOY[:3]))

    def make(chapter, variant, plain=False, **changes):
        paper = get_paper(chapter)
        fields = paper.recipe.model_fields
        sizes = {k: v for k, v in TINY.items() if k in fields and fields[k].annotation is int}
        usual = {"embedding_scale": 1.0, "word2vec_epochs": 1, "beam": 3, "max_length": 5}
        recipe = paper.recipe.checked({**sizes, **usual, **paper.variants[variant], **changes})
        vocabulary = Vocabulary.build(sources, targets, target_size=recipe.target_vocabulary)
        torch.manual_seed(0)
        network = paper.build(recipe, vocabulary).eval()
        small_data.apply_changes(network, recipe)
        network = network if plain else tuned(network)
        if recipe.neighbours:
            network.shortlist.find_neighbours(torch.randn(len(vocabulary), 4))
        features = WordFeatures.fit(sources, vocabulary.words) if recipe.features else None
        return Writer(network, recipe, vocabulary, features)

    return make


@pytest.fixture(scope="session")
def source_of():
    """Makes a padded `Source` from rows of ids and, if given, of sentence numbers."""
    import torch
    from torch.nn.utils.rnn import pad_sequence

    from sumbook.nn.batch import Source

    def padded(rows):
        return pad_sequence([torch.tensor(row) for row in rows], batch_first=True)

    def make(rows, sentences=None):
        words = padded(rows)
        sentence = padded(sentences) if sentences else torch.zeros_like(words)
        return Source(words, words != 0, sentence, words.new_zeros(*words.shape, 0))

    return make


@pytest.fixture
def doubles():
    import torch

    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


@pytest.fixture(scope="session")
def brief():
    """Overrides that cut a smoke run down to a moment."""
    return {"train_rows": 40, "valid_rows": 6, "test_rows": 6, "examples": 80, "batch_size": 20}


@pytest.fixture(scope="session")
def trained(tmp_path_factory, brief):
    """Gives the folder of a brief smoke run, trained once. Copy it before changing it."""
    import sumbook

    @cache
    def folder(chapter="rush2015", variant="abs"):
        out = tmp_path_factory.mktemp(variant)
        sumbook.train(chapter, out, variant=variant, device="cpu", overrides=brief)
        return out

    return folder


@pytest.fixture
def trainings(monkeypatch):
    """Lists each network that is trained from now on."""
    from sumbook.experiments.runs.training import RunTrainer

    labels, complete = [], RunTrainer.complete

    def counted(trainer):
        labels.append(f"{trainer.run.variant}, seed {trainer.run.seed}")
        return complete(trainer)

    monkeypatch.setattr(RunTrainer, "complete", counted)
    return labels


@pytest.fixture
def add_corpus(tmp_path, monkeypatch):
    """Points SUMBOOK_DATA at an empty folder, and writes corpora of (source, summary...) there."""
    monkeypatch.setenv("SUMBOOK_DATA", str(tmp_path / "data"))

    def add(name, **splits):
        folder = tmp_path / "data" / name
        folder.mkdir(parents=True, exist_ok=True)
        for split, rows in splits.items():
            lines = (json.dumps({"source": s, "targets": targets}) + "\n" for s, *targets in rows)
            (folder / f"{split}.jsonl.gz").write_bytes(gzip.compress("".join(lines).encode()))
        return folder

    return add
