from dataclasses import replace

import numpy as np
import pytest
import torch

from sumbook.corpora.identity import KNOWN
from sumbook.corpora.store import Split
from sumbook.experiments.runs.job import Job
from sumbook.experiments.studies.rush2015 import (
    best_weights,
    feature_counts,
    mean_rouge,
    tune,
    tuning_split,
)
from sumbook.search.beam import Hypothesis


def test_feature_counts_worked_by_hand():
    hypotheses = [Hypothesis([3, 4, 5, 9], 0, 1), Hypothesis([5, 3], 0, 2), Hypothesis([], 0, 1)]
    counts = feature_counts(torch.tensor([3, 4, 5]), hypotheses)
    assert counts.tolist() == [[3, 2, 1, 0], [1, 0, 0, 0.5], [0, 0, 0, 0]]


def test_a_score_less_its_features_is_the_networks_log_probability(untrained, toy):
    alpha = (2.0, 0.5, 1.0, -0.7)
    writer = untrained("rush2015", "abs", extractive_weights=alpha, min_length=5, score_end=True)
    source = writer.read(toy[0][0])
    (found,) = writer.search([writer.pair(source)], n_best=3)
    counts = feature_counts(torch.tensor(writer.pair(source).source[:, 0]), found)
    assert counts.any()
    for hypothesis, f in zip(found, counts):
        batch = writer.collate([writer.pair(source, writer.text(hypothesis, source))])
        log_p = writer.network.log_likelihood(batch)[0].sum().item()
        assert hypothesis.score - f @ alpha == pytest.approx(log_p, abs=1e-4)


def test_the_weights_land_in_the_one_range_that_ranks_every_pool_best():
    wants_over_one = np.array([[0, 0, 0, 0, 0, 0], [1, -1, 0, 1, 0, 0]])  # ROUGE, log p, features
    wants_under_two = np.array([[1, -9, 0, 0, 0, 0], [0, -11, 0, 1, 0, 0], [0, -20, 0, 0, 0, 0]])
    alpha = best_weights([wants_over_one, wants_under_two], np.zeros(4))
    assert 1 <= alpha[1] <= 2 and alpha[[0, 2, 3]].tolist() == [0, 0, 0]


def test_reversing_the_source_is_never_rewarded():
    pool = np.array([[0, 0, 0, 0, 0, 0], [1, -1, 0, 0, 0, 1]])
    assert best_weights([pool], np.zeros(4))[3] == 0


def test_the_objective_sees_word_order():
    assert mean_rouge("a b c d", ["a b c d"], "gigaword") == 1
    assert mean_rouge("d c b a", ["a b c d"], "gigaword") == pytest.approx((1 + 0 + 1 / 4) / 3)


def test_tuning_raises_rouge_where_copying_pays(untrained, toy):
    writer = untrained("rush2015", "abs", min_length=3, max_length=3, beam=8, no_repeat=1)
    sources = [source for source, _ in toy[:3]]
    split = Split("toy", "valid", [{"source": text, "targets": [text]} for text in sources])

    def quality(weights):
        written = writer.decoding({"extractive_weights": weights}).summarize(sources)
        return sum(mean_rouge(text, [gold], "gigaword") for text, gold in zip(written, sources))

    assert quality(tune(writer, split)) > quality((0, 0, 0, 0))


def test_duc2003_tunes_only_a_real_gigaword_model(add_corpus, toy, tmp_path, monkeypatch):
    monkeypatch.delitem(KNOWN, "duc2003")
    add_corpus(copy := "gigaword-unverified", train=toy, valid=toy, test=toy)
    job = Job.checked("rush2015", "abs-plus", "cpu", tmp_path / "run", corpus=copy)
    valid = job.split("valid")
    assert tuning_split(job, valid) == valid
    add_corpus("duc2003", test=toy)
    assert tuning_split(job, valid).corpus == "duc2003"
    assert tuning_split(replace(job, scale="smoke"), valid) == valid
    assert tuning_split(replace(job, corpus="gigaword-mine"), valid) == valid
