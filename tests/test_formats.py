"""What a released version stored must open in every later one. Never regenerate these fixtures.

A folder with a commit's name was written by that commit's own code, from the sample.
"""

import json
import shutil
from pathlib import Path

import pytest

import sumbook
from sumbook.cli import main
from sumbook.corpora.kinds import corpus_kind
from sumbook.corpora.store import Split, load_split
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs.checkpoints import CHECKPOINT
from sumbook.experiments.runs.evaluate import evaluate
from sumbook.experiments.runs.folder import unfinished
from sumbook.experiments.runs.job import set_flags
from sumbook.experiments.runs.model_files import FORMAT, read_card
from sumbook.papers import get_paper

FIXTURES = Path(__file__).parent / "fixtures"
RUNS = sorted([*FIXTURES.glob("format*/*"), *FIXTURES.glob("*/finished")])


def test_there_is_a_stored_run_of_each_paper_and_each_format():
    cards = [read_card(run / "model") for run in RUNS]
    assert len({card.run.chapter for card in cards}) >= 5
    assert {card.format for card in cards} == set(range(1, FORMAT + 1))
    assert all(card.is_finished for card in cards)


@pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run.parent.name}-{run.name}")
def test_a_stored_model_still_gives_its_stored_record(run, tmp_path):
    stored = read_record(run)
    rows = stored.splits["test"].test_set.rows
    sample = load_split("sample", "test", get_paper(stored.run.chapter).task)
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


def asked_again(run, out):
    """The command for a stored run, with each setting named: a chapter's recipe may have moved."""
    defaults = dict(get_paper(run.chapter).recipe())
    place = ["train", run.chapter, f"--scale={run.scale}", f"--corpus={run.corpus}"]
    return [*place, *set_flags(defaults | run.recipe), "--device=cpu", f"--out={out}"]


@pytest.mark.parametrize("commit", ["abae2e0", "c840f3a"])
def test_a_releases_finished_run_is_kept_and_reused_and_its_stopped_one_resumes(commit, tmp_path):
    old = shutil.copytree(FIXTURES / commit, tmp_path / "old")
    whole, begun = read_record(old / "finished"), unfinished(old / "stopped")
    assert whole.run.provenance.commit == begun.provenance.commit
    assert whole.run.provenance.commit.startswith(commit) and begun.examples == 20

    assert main(asked_again(whole.run, old / "finished")) == 0
    assert read_record(old / "finished").id == whole.id
    assert main([*asked_again(whole.run, tmp_path / "new"), f"--reuse={old / 'finished'}"]) == 0
    assert read_record(tmp_path / "new").outputs() == whole.outputs()

    assert main(asked_again(whole.run, old / "stopped")) == 0
    curve = read_record(old / "stopped").run.curve
    assert curve[:1] == begun.curve  # with its time, so it did not start afresh
    expected = [point.valid_loss for point in whole.run.curve]
    assert [point.valid_loss for point in curve] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("commit", "number"), [("abae2e0", 1), ("c840f3a", 2)])
def test_a_releases_imported_corpus_opens(commit, number, monkeypatch):
    monkeypatch.setenv("SUMBOOK_DATA", str(FIXTURES / commit / "data"))
    manifest = json.loads((FIXTURES / commit / "data/news/corpus.json").read_text("utf-8"))
    assert manifest["format"] == number
    for name in ("train", "valid", "test"):
        split, sample = load_split("news", name), load_split("sample", name).rows[:4]
        assert split.hash == manifest["splits"][name]["hash"]
        assert [row["targets"] for row in split.rows] == [row["targets"][:1] for row in sample]
    assert corpus_kind("news").protocol == "headlines"
