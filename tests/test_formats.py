"""What a released version stored must open in every later one. Never regenerate these fixtures."""

import shutil
from pathlib import Path

import pytest

import sumbook
from sumbook.corpora.store import Split, load_split
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs.checkpoints import CHECKPOINT
from sumbook.experiments.runs.evaluate import evaluate
from sumbook.experiments.runs.folder import unfinished
from sumbook.papers import get_paper

FIXTURES = Path(__file__).parent / "fixtures"
RUNS = sorted(FIXTURES.glob("format*/*"))  # by the format of model.json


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


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("checkpoint*")), ids=lambda path: path.name)
def test_a_stored_checkpoint_still_leads_to_the_record_of_the_unbroken_run(folder, tmp_path):
    shutil.copy(folder / CHECKPOINT, tmp_path)
    run, unbroken = unfinished(tmp_path), read_record(folder / "unbroken").run
    assert 0 < run.examples < unbroken.examples

    defaults = get_paper(run.chapter).recipe().model_dump()  # for settings added since
    options = {"variant": run.variant, "device": "cpu", "overrides": defaults | run.recipe}
    sumbook.train(run.chapter, tmp_path, **options)
    curve = read_record(tmp_path).run.curve
    assert curve[: len(run.curve)] == run.curve  # with their times, so it did not start afresh
    for loss in ("train_loss", "valid_loss"):
        expected = [getattr(point, loss) for point in unbroken.curve]
        assert [getattr(point, loss) for point in curve] == pytest.approx(expected, rel=1e-4)
