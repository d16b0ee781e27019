"""`minutes`, on a machine whose pace is made up, so that no test depends on the clock."""

import math
import random
import shlex

import pytest
import torch

from sumbook.cli import main
from sumbook.display.chapter import session
from sumbook.errors import UserError
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs import pace, time_limit
from sumbook.experiments.runs.pace import Pace
from sumbook.experiments.runs.time_limit import Limit, announce

from tests.conftest import at_step, ctrl_c

NARROW = {"embedding": 4, "hidden": 4, "batch_size": 2, "beam": 1}


@pytest.fixture
def start(add_corpus, toy, tmp_path):
    add_corpus("mine", train=toy, valid=toy, test=toy)
    usual = {"scale": "cpu", "corpus": "mine", "output_dir": str(tmp_path), "overrides": NARROW}
    return lambda chapter="rush2015", **given: session.start(chapter, usual | given)


@pytest.fixture
def machine(monkeypatch):
    """Stops the clock, and gives each variant's pace."""
    paces = {}
    for module in ("experiments.runs.time_limit", "experiments.chapter.session", "cli.train"):
        monkeypatch.setattr(f"sumbook.{module}.perf_counter", lambda: 0.0)
    monkeypatch.setattr(time_limit, "measure_pace", lambda job: paces[job.variant.name])
    return paces


@pytest.mark.parametrize("seed", range(20))
def test_the_runs_get_one_budget_that_fills_most_of_the_time_and_no_more(start, machine, seed):
    draw = random.Random(seed)
    for name in ("abs", "abs-plus", "bow"):
        machine[name] = Pace(draw.uniform(0.02, 0.5), draw.uniform(0.1, 9), draw.uniform(1, 60))
    minutes, jobs = draw.uniform(15, 90), start(variants="abs,abs-plus,bow", seeds="1,2").jobs
    fitted = announce(jobs, Limit(minutes, started=0.0))

    seconds = 0
    for job in fitted:
        pace, recipe = machine[job.variant.name], job.recipe
        seconds += pace.scoring
        if job.variant.name != "abs-plus":  # which takes the network of abs
            validations = math.ceil(recipe.examples / recipe.validate_every)
            seconds += recipe.examples * pace.example + validations * pace.validation
    assert 0.75 < seconds / (60 * minutes) < 0.9
    assert len({job.recipe.examples for job in fitted}) == 1


def test_a_recipe_that_fits_is_left_alone(start, machine, capsys):
    machine["abs"], jobs = Pace(0.01, 1, 120), start(variants="abs").jobs
    assert announce(jobs, Limit(60, started=0.0)) == jobs == announce(jobs)
    told = capsys.readouterr().err
    assert f"Device: {jobs[0].provenance.hardware}." in told
    assert "210,000 examples. Training should take 35.1 min, and scoring up to 2.0 min" in told


def test_a_schedule_that_counts_passes_gives_way_to_a_linear_one(start, machine):
    machine["abs"] = Pace(1, 1, 1)
    jobs = start(variants="abs", overrides=NARROW | {"schedule": "halving"}).jobs
    assert announce(jobs, Limit(10, started=0.0))[0].recipe.schedule == "linear"


def test_too_little_time_is_refused_with_the_least_that_would_do(start, machine):
    machine["abs"], jobs = Pace(1, 5, 600), start(variants="abs").jobs
    for minutes in (5, 12):
        with pytest.raises(UserError, match="Give at least 13,"):
            announce(jobs, Limit(minutes, started=0.0))
    assert announce(jobs, Limit(13, started=0.0))[0].recipe.examples >= 20


def test_a_resumed_chapter_keeps_its_budget_and_its_command_repeats_it(start, machine, tmp_path):
    given = {"variants": "abs,prefix,bow", "minutes": 5}
    machine.update(abs=Pace(2, 1, 1), bow=Pace(2, 1, 1))
    with at_step(1, ctrl_c), pytest.raises(KeyboardInterrupt):
        start(**given).run()
    machine.update(abs=Pace(1e-6, 1, 1), bow=Pace(1e-6, 1, 1))  # the next machine is far faster
    first, baseline, last = start(**given).run()
    assert 20 <= first.run.examples == last.run.examples == last.run.overrides["examples"] < 40
    assert baseline.run.variant == "prefix" and "resumed" not in first.run.notes
    assert first.folder.name.endswith("+minutes=5")
    assert [r.id for r in start(**given).run()] == [r.id for r in (first, baseline, last)]

    assert main([*shlex.split(first.run.command)[1:-1], str(tmp_path / "again")]) == 0
    assert read_record(tmp_path / "again").run.weights == first.run.weights


def test_the_command_line_takes_minutes_too(start, machine, tmp_path):
    machine["abs"] = Pace(4, 1, 1)
    line = ["train", "rush2015", "--scale=cpu", "--corpus=mine", "--set=batch_size=2,beam=1"]
    line += ["--minutes=2", f"--out={tmp_path / 'run'}"]
    assert main(line) == 0 and 60 < 4 * (first := read_record(tmp_path / "run")).run.examples < 100
    assert main(line) == 0 and read_record(tmp_path / "run").id == first.id


def test_timing_changes_no_weight(start, tmp_path, monkeypatch):
    monkeypatch.setattr(pace, "MOST_STEPS", 10)
    given = {"variants": "abs", "overrides": NARROW | {"examples": 8}}
    (timed,) = start(**given).run()
    monkeypatch.setattr("sumbook.experiments.chapter.session.announce", lambda jobs, limit: jobs)
    assert start(**given, output_dir=str(tmp_path / "b")).run()[0].run.weights == timed.run.weights


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"minutes": "soon"}, "expected a number"),
        ({"minutes": -1}, "expected a number"),
        ({"minutes": True}, "expected a number"),
        ({"minutes": 5, "processes": 2}, "one process"),
        ({"minutes": 5, "overrides": "judged_rows=5"}, "cannot time"),
        ({"minutes": 5, "chapter": "denil2014", "corpus": "sample", "overrides": ""}, "cannot"),
    ],
)
def test_a_limit_that_cannot_be_kept_is_refused(start, given, message):
    with pytest.raises(UserError, match=message):
        start(**given)


@pytest.mark.parametrize("scale", ["gpu", "paper"])
def test_a_large_scale_takes_the_cpu_only_when_told_to(start, scale, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for corpus in ("mine", "gigaword"):  # and before any download
        with pytest.raises(UserError, match=r"needs a GPU.*Change runtime type"):
            start(scale=scale, corpus=corpus, fetch=True)
    line = ["train", "rush2015", f"--scale={scale}", "--corpus=mine", f"--out={tmp_path}"]
    assert main(line) == 2 and "needs a GPU" in capsys.readouterr().err
    assert start(scale=scale, device="cpu").jobs and start(scale=scale, variants="prefix").jobs
    assert start("denil2014", scale=scale, corpus="sample", overrides="").jobs
