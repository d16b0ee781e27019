"""Whole runs on a made-up corpus, in which one planted sentence decides each review's label."""

import json
import random
import re

import numpy as np
import pytest

import sumbook
from sumbook.corpora.identity import KNOWN
from sumbook.corpora.reviews import Review
from sumbook.experiments.records.record import read_record
from sumbook.experiments.replication import get_replication
from sumbook.experiments.runs.evaluate import evaluate
from sumbook.experiments.runs.reader import Reader
from sumbook.experiments.studies.denil2014 import blind_rankings, extracts

FILLER = ["the", "man", "goes", "to", "town", "and", "meets", "his", "old", "friend", "at", "night"]
QUICK = {"epochs": 12, "batch_size": 25, "learning_rate": 0.02, "dropout": 0.1}
QUICK |= {"word2vec_size": 8, "word2vec_epochs": 1}


def planted(count, seed):
    chance, rows = random.Random(seed), []
    for label in (n % 2 for n in range(count)):
        sentences = [" ".join(chance.choices(FILLER, k=4)) + "." for _ in range(8)]
        key = f"{' '.join(chance.choices(FILLER, k=3))} {('awful', 'superb')[label]}."
        sentences[chance.randrange(8)] = key
        text = " ".join(sentences)
        span = [text.index(key), text.index(key) + len(key)]
        rows.append({"text": text, "label": label, "rationales": [span]})
    return rows


def write(folder, **splits):
    folder.mkdir(parents=True)
    for name, rows in splits.items():
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))


def train(out, corpus, **more):
    return sumbook.train(
        "denil2014", out, scale="cpu", corpus=corpus, device="cpu", overrides=QUICK | more
    )


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("planted")
    test = [*planted(59, 2), {"text": "", "label": 0, "rationales": []}]
    # Reviews with neither word, of both labels. Or the network could go by one word alone.
    neither = [
        row | {"text": re.sub("awful|superb", "town", row["text"])} for row in planted(100, 6)
    ]
    write(root / "planted", train=planted(300, 1) + neither, test=test)
    write(root / "movie_rationales", valid=planted(10, 3), test=planted(20, 4))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUMBOOK_DATA", str(root))
        patch.delitem(KNOWN, "movie_rationales")
        train(root / "run", "planted")
    return root


def test_the_planted_sentence_is_found(root):
    reader, found = Reader.load(root / "run", "cpu"), []
    for row in planted(40, 5):
        (best,) = (s for s in reader.explain(row["text"], 1)["sentences"] if s["selected"])
        found.append(best["text"] == row["text"][slice(*row["rationales"][0])])
    assert np.mean(found) >= 0.9


def test_the_measures_tell_real_saliency_from_none(root):
    record = read_record(root / "run")
    test = {name: found.score for name, found in record.scores["test"].items()}
    assert len(record.outputs()) == 60  # the empty row too
    assert min(test[name] for name in ("accuracy", "whole", "convnet_2", "bayes_2")) > 90
    assert max(test[name] for name in ("random_2", "first_last", "untrained_2")) < 85
    assert test["auc_convnet"] > 90 and test["auc_untrained"] < 75
    assert test["comprehensiveness_convnet"] > test["comprehensiveness_random"] + 15
    assert test["sufficiency_convnet"] < test["sufficiency_random"] - 15


def test_the_rationales_have_their_own_record_and_every_claim_has_its_measures(root):
    record, marked = read_record(root / "run"), read_record(root / "run" / "movie_rationales")
    assert {name: s.test_set.rows for name, s in marked.splits.items()} == {"valid": 10, "test": 20}
    assert marked.run.weights == record.run.weights
    paper = get_replication("denil2014")
    for term in (term for claim in paper.claims for term in claim.terms):
        assert term.metric in (record if term.where == "test" else marked).scores["test"]


def test_the_saved_model_scores_the_same_again(root, tmp_path, monkeypatch):
    monkeypatch.setenv("SUMBOOK_DATA", str(root))
    again = evaluate(root / "run", "planted", tmp_path, device="cpu")
    assert again.scores["test"] == read_record(root / "run").scores["test"]


def test_without_its_training_corpus_only_the_network_is_scored(
    root, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("SUMBOOK_DATA", str(tmp_path))
    scores = evaluate(root / "run", "sample", tmp_path / "out", device="cpu").scores["test"]
    assert "accuracy" in scores and "whole" not in scores
    assert "no planted corpus" in capsys.readouterr().err


def test_a_run_needs_both_labels_but_not_the_rationales(tmp_path, monkeypatch):
    monkeypatch.setenv("SUMBOOK_DATA", str(tmp_path))
    write(tmp_path / "both", train=planted(20, 1), test=planted(2, 2))
    write(tmp_path / "one", train=planted(20, 1)[::2], test=planted(2, 2))
    assert "convnet_2" in train(tmp_path / "a", "both", epochs=1)["test"]
    assert not (tmp_path / "a" / "movie_rationales").exists()
    with pytest.raises(sumbook.UserError, match="both labels"):
        train(tmp_path / "b", "one")


def test_the_baselines_that_read_no_word():
    reviews = [Review.read("One. Two by two. Three and three. Four."), Review.read("Alone")]
    found = extracts(blind_rankings(reviews, seed=1), np.array([4, 1]))
    assert found["first_last"].tolist() == [True, False, False, True, True]
    assert found["longest_2"].tolist() == [False, True, True, False, True]
    assert [found[f"random_{size}"].sum() for size in (2, 5, "25pct", "50pct")] == [3, 5, 2, 3]
