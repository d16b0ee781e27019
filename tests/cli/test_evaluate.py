import shutil

import pytest

from sumbook.cli import main
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs import model_files


@pytest.mark.parametrize("name", ["rush2015", "articles"])
def test_a_committed_model_is_scored_on_every_row(trained, tmp_path, monkeypatch, capsys, name):
    shutil.copytree(trained() / model_files.MODEL, tmp_path / name)
    monkeypatch.setattr(model_files, "WEIGHTS", tmp_path)
    command = f"evaluate {name} --corpus sample --set beam=7"
    assert main([*command.split(), "--out", str(tmp_path / "out")]) == 0
    record = read_record(tmp_path / "out")
    assert record.run.command == f"sumbook {command}" and len(record.outputs()) == 30
    assert f"{record.scores['test']['rouge1'].score:.2f}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--corpus absent", "SUMBOOK_DATA"),
        ("--corpus sample --split train", "Valid: test, valid"),
        ("--corpus sample --set hidden=3", "Unknown decoding setting 'hidden'"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(trained, tmp_path, capsys, line, message):
    assert main(["evaluate", str(trained()), "--out", str(tmp_path / "out"), *line.split()]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()
