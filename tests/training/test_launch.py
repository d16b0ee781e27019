"""From a chapter's parameters, through the real torchrun."""

import os

import pytest

from sumbook.corpora.kinds import corpus_kind
from sumbook.display.chapter import session
from sumbook.experiments.runs import launch


@pytest.fixture
def start(add_corpus, toy, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    add_corpus("mine", train=toy, valid=toy, test=toy)
    usual = {"corpus": "mine", "device": "cpu", "processes": 2, "output_dir": str(tmp_path / "o t")}
    return lambda **parameters: session.start("rush2015", usual | parameters)


def test_only_a_network_that_needs_training_is_launched(start, monkeypatch, capsys):
    launches, start_them = [], launch.launch
    monkeypatch.setattr(launch, "launch", lambda *args: (launches.append(args), start_them(*args)))
    chapter = start(variants="prefix,abs,abs-plus", overrides="epochs=2,examples=8")
    prefix, plain, plus = (record.run for record in chapter.run())

    assert len(launches) == 1 and plain.weights == plus.weights and plain.examples == 8
    assert (prefix.notes, plain.notes) == ({}, {"processes": 2, "precision": "float32"})
    assert plus.notes == plain.notes | {"tuned_on": "mine/valid"}
    assert prefix.command.startswith("sumbook train")
    assert plain.command.startswith("torchrun --standalone --nproc-per-node 2 -m sumbook train")
    assert all(job.is_finished() for job in chapter.jobs)
    assert "abs, seed 1: 100%" in capsys.readouterr().err


def test_the_command_keeps_a_budget_that_epochs_would_cancel(start):
    usual = start(variants="abs").jobs[0].recipe.examples
    (job,) = start(variants="abs", overrides={"epochs": 2, "examples": usual}).jobs
    assert job.paper.recipe_for("abs", "smoke", corpus_kind("mine"), job.overrides) == job.recipe
