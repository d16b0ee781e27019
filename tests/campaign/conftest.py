from contextlib import redirect_stderr, redirect_stdout

import pytest

from sumbook.cli import main
from sumbook.experiments.campaign import running
from sumbook.experiments.campaign.planned_run import PlannedRun
from sumbook.experiments.campaign.running import Campaign, Running
from sumbook.experiments.records import publish
from sumbook.experiments.replication import get_replication
from sumbook.papers import get_paper

TINY = {"examples": 24, "validate_every": 12, "batch_size": 4, "embedding": 8, "hidden": 8}
TINY |= {"beam": 2, "min_length": 3, "max_length": 3, "shortlist": None, "frequent_words": None}


@pytest.fixture
def recipe(monkeypatch):
    """Changes Rush's cpu recipe for every variant, as an edit of its file would."""

    def change(**values):
        for paper in get_paper("rush2015"), get_replication("rush2015"):
            monkeypatch.setitem(paper.default_corpora, "cpu", "toy")
            for name, value in values.items():
                monkeypatch.setitem(paper.scales["cpu"], name, value)
                for exception in paper.exceptions:
                    monkeypatch.delitem(exception.recipe, name, raising=False)

    return change


@pytest.fixture
def toy_corpus(add_corpus, toy, monkeypatch):
    """A corpus on which runs may be published, even while the code under test is uncommitted."""
    add_corpus("toy", train=toy, valid=toy, test=toy)
    objections = publish.objections
    for module in (publish, running):
        monkeypatch.setattr(
            module, "objections", lambda r: [o for o in objections(r) if "uncommitted" not in o]
        )


@pytest.fixture
def planned():
    def make(variant="abs", **changes):
        return PlannedRun("rush2015", "cpu", "toy", variant, **changes).normal()

    return make


@pytest.fixture
def tiny():
    return TINY


@pytest.fixture
def campaign(tmp_path):
    def make(*plan, out="runs"):
        return Campaign(tmp_path / out, tmp_path / "results", tmp_path / "weights", list(plan))

    return make


@pytest.fixture
def started(monkeypatch, toy_corpus, recipe):
    """Runs each command in this process, with a tiny recipe. Gives the names of those started."""
    recipe(**TINY)
    names = []

    class InProcess(running.Workers):
        def start(self, planned, command, log):
            names.append(planned.name.removeprefix("rush2015/cpu/toy/"))
            log.parent.mkdir(parents=True, exist_ok=True)
            with log.open("w") as file, redirect_stdout(file), redirect_stderr(file):
                self.last = planned, main(command[3:])
            self.running.append(Running(planned, self.free.pop(), None))

        def wait(self):
            self.free.append(self.running.pop().device)
            return self.last

    monkeypatch.setattr(running, "Workers", InProcess)
    return names
