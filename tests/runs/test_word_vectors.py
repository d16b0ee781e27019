"""word2vec's vectors as a model's start, and their cache."""

import os

import numpy as np
import pytest
import torch

from sumbook.corpora.prepared import prepare
from sumbook.experiments.runs import word_vectors
from sumbook.experiments.runs.word_vectors import cached_vectors, start_from_word2vec


@pytest.fixture
def writer(untrained):
    return untrained("nallapati2016", "words-lvt2k-ptr", target_vocabulary=10)


@pytest.fixture
def train(add_corpus, toy, writer, tmp_path, monkeypatch):
    monkeypatch.setenv("SUMBOOK_CACHE", str(tmp_path / "cache"))
    add_corpus("mine", train=toy)
    return prepare("mine", writer.recipe)


@pytest.fixture
def workers(monkeypatch):
    """Of each training of word2vec."""
    found, real = [], word_vectors.word_vectors

    def counted(*args, workers):
        found.append(workers)
        return real(*args, workers=workers)

    monkeypatch.setattr(word_vectors, "word_vectors", counted)
    return found


def test_word2vec_starts_the_source_and_target_tables_alike(writer, train):
    network = writer.network
    start_from_word2vec(network, train, writer.vocabulary, writer.recipe, seed=1)
    source, target = network.embedding.weight, network.decoder.embedding.target.weight
    assert torch.equal(source[3:10], target[3:])
    assert source[3:].norm(dim=1).tolist() == pytest.approx([8**0.5] * (len(source) - 3))
    assert source[:3].any(dim=1).all()  # the special symbols keep their random vectors


def test_a_small_corpus_s_vectors_are_trained_once_for_each_seed(writer, train, workers):
    first, again, other = (cached_vectors(train, writer.vocabulary, 8, s, 1) for s in (1, 1, 2))
    assert workers == [1, 1]
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_a_large_corpus_s_vectors_take_every_core_once(writer, train, workers, monkeypatch):
    monkeypatch.setattr(word_vectors, "LARGE", len(train))
    first, other = (cached_vectors(train, writer.vocabulary, 8, seed, 1) for seed in (1, 2))
    assert workers == [os.cpu_count()] and np.array_equal(first, other)
