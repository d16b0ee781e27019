"""What a released version stored must open in every later one. Never regenerate these fixtures."""

from pathlib import Path

import pytest

from sumbook.corpora.store import Split, load_split
from sumbook.papers import get_paper
from sumbook.results.record import read_record
from sumbook.runs.evaluate import evaluate

RUNS = sorted((Path(__file__).parent / "fixtures").glob("format*/*"))


def test_there_is_a_stored_run_of_each_paper():
    assert len({run.name for run in RUNS}) >= 5


@pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run.parent.name}-{run.name}")
def test_a_stored_model_still_gives_its_stored_record(run, tmp_path):
    stored = read_record(run)
    rows = stored.splits["test"].test_set.rows
    sample = load_split("sample", "test", get_paper(run.name).task)
    assert Split("sample", "test", sample.rows[:rows]).hash == stored.splits["test"].test_set.hash

    again = evaluate(run, "sample", tmp_path, device="cpu")
    assert again.outputs()[:rows] == stored.outputs()
    for name in {"perplexity", "rouge1", "accuracy"} & set(stored.measures("test")):
        expected = stored.measures("test")[name].rows
        assert again.measures("test")[name].rows[:rows] == pytest.approx(expected, rel=1e-3)
