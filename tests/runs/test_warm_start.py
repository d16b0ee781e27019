"""A run that starts from a trained model."""

import shlex
import shutil

import pytest
import torch
from safetensors.torch import load_file

import sumbook
from sumbook.cli import main
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs import model_files

FROZEN = {"learning_rate": 1e-12, "train_rows": 20}  # other rows would give other words


def weights(run):
    return load_file(run / "model" / model_files.TENSORS)


def test_it_takes_the_words_and_the_tensors_that_fit(trained, brief, tmp_path, capsys):
    source, out = trained("chopra2016", "ras-elman"), tmp_path / "run"
    settings = brief | FROZEN | {"start_from": str(source)}
    sumbook.train("chopra2016", out, variant="ras-lstm", overrides=settings)
    said = capsys.readouterr().err

    before, after = weights(source), weights(out)
    alike = [n for n in after if n in before and before[n].shape == after[n].shape]
    assert "embedding.weight" in alike and len(alike) < len(after)
    for name in before.keys() | after.keys():
        assert (name in said) == (name not in alike)
    for name in alike:
        torch.testing.assert_close(after[name], before[name])
    cards = [model_files.read_card(run / "model") for run in (source, out)]
    assert cards[0].vocabulary == cards[1].vocabulary

    assert read_record(out).run.notes["started_from"]["weights"] == cards[0].run.weights
    for file in (out / "record.json", out / "model/model.json"):
        assert str(source.parent) not in file.read_text()


@pytest.mark.parametrize("chapter", ["rush2015", "denil2014"])
def test_the_records_command_repeats_it(chapter, brief, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sumbook.train(chapter, "first", overrides=brief)
    sumbook.train(chapter, "second", overrides=brief | {"start_from": "first"})
    shutil.rmtree("first")
    run = read_record(tmp_path / "second").run
    for command in run.command.split(" && "):
        assert main(words := shlex.split(command)[1:]) == 0
    assert read_record(tmp_path / words[-1]).run.weights == run.weights


@pytest.mark.parametrize("name", ["articles", "book:articles"])
def test_the_model_for_articles_is_a_start_like_the_chapters_own(name, brief, tmp_path):
    settings = brief | {"start_from": name, "embedding": 64, "beam": 1}
    sumbook.train("free2026", tmp_path, variant="articles", overrides=settings)
    run = read_record(tmp_path).run
    assert run.notes["started_from"]["variant"] == "articles"
    assert "start_from=book:articles" in run.command and "&&" not in run.command


def test_mistakes_are_named(trained, brief, tmp_path):
    own = shutil.copytree(trained(), tmp_path / "own")
    for out, settings, message in [
        (own, {"start_from": str(own)}, "holds the model that this run starts from"),
        (tmp_path / "a", {"start_from": "denil2014"}, "another task"),
        (tmp_path / "a", {"start_from": "nowhere"}, "Unknown model 'nowhere'"),
        (tmp_path / "a", {"start_from": "lopyrev2015"}, "No weight matrix of lopyrev2015 fits"),
    ]:
        with pytest.raises(sumbook.UserError, match=message):
            sumbook.train("rush2015", out, overrides=brief | settings)
