import shlex

import pytest

from sumbook.cli import main
from sumbook.experiments.records.record import read_record


@pytest.fixture(autouse=True)
def workplace(add_corpus, toy, tmp_path, monkeypatch):
    add_corpus("mine", train=toy, valid=toy, test=toy)
    monkeypatch.chdir(tmp_path)


def train(line):
    return main(["train", "rush2015", "--corpus", "mine", "--out", "run", *line.split()])


def test_a_records_command_makes_the_same_model_again(tmp_path, capsys):
    settings = "--set epochs=2 --set clip=none --set no_unknown=false,extractive_weights=1,0,0,-1"
    assert train(f"--variant bow --seed 3 --device cpu {settings}") == 0
    out, err = capsys.readouterr()
    first = read_record(tmp_path / "run")
    assert f"{first.scores['test']['rouge1'].score:.2f}" in out and out.endswith("\nrun\n")
    assert "bow, seed 3" in err and "no result" in err
    assert (first.run.examples, first.run.recipe["no_unknown"]) == (8, False)

    assert main([*shlex.split(first.run.command)[1:], "--device", "cpu"]) == 0
    again = read_record(tmp_path / "runs/bow-seed3")
    assert (again.run.recipe, again.run.weights) == (first.run.recipe, first.run.weights)


def test_no_test_needs_no_test_split(tmp_path):
    (tmp_path / "data/mine/test.jsonl.gz").unlink()
    assert train("--variant prefix") == 2
    assert train("--variant prefix --no-test") == 0
    assert list(read_record(tmp_path / "run").splits) == ["valid"]


@pytest.mark.parametrize(
    ("first", "second"), [("cpu", "smoke"), ("cpu", "cpu"), ("smoke", "cpu"), ("smoke", "smoke")]
)
def test_another_variant_never_overwrites_a_run(tmp_path, first, second):
    assert train(f"--variant prefix --scale {first}") == 0
    assert train(f"--variant ir --scale {second}") == 2
    assert read_record(tmp_path / "run").run.variant == "prefix"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--scale cpuu", "Did you mean 'cpu'"),
        ("--variant abz", "Did you mean 'abs'"),
        ("--corpus gigaword", "SUMBOOK_DATA"),
        ("--set dropuot=0.1", "Did you mean 'dropout'"),
        ("--set dropout", "KEY=VALUE"),
        ("--seed -1", "whole number from 0"),
        ("--device cuda:99", "no such GPU"),
        ("--out data/mine/test.jsonl.gz/run", "is a file"),
    ],
)
def test_a_mistake_stops_before_training_with_one_message(tmp_path, capsys, line, message):
    assert train(line) == 2
    out, err = capsys.readouterr()
    assert message in err and err.count("\n") == 1 and not out
    assert not (tmp_path / "run").exists()


def test_a_damaged_test_split_stops_before_training(tmp_path, capsys):
    (tmp_path / "data/mine/test.jsonl.gz").write_text("not gzip")
    assert train("") == 2
    assert "test.jsonl.gz" in capsys.readouterr().err and not (tmp_path / "run").exists()
