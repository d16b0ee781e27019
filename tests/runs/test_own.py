"""A researcher's own variant, from a file in the working folder."""

import json
import shlex
import sys

import pytest

import sumbook
from sumbook.cli import main
from sumbook.display.chapter import session
from sumbook.experiments.records.publish import objections
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs import custom_variants, model_files

MODULE = """
from pathlib import Path
from torch import nn
from sumbook.nn.interface import Memory
from sumbook.papers import denil2014, rush2015

Path("imported").touch()


class Bent(nn.Linear):
    def forward(self, x, source):
        return Memory(super().forward(x).tanh(), x, source.mask)


def build(recipe, vocabulary):
    model = rush2015.build(recipe, vocabulary)
    model.encoder = Bent(recipe.embedding, recipe.embedding)
    return model


def wrong(recipe, vocabulary):
    return nn.Identity()


classifier = denil2014.build
"""


@pytest.fixture(autouse=True)
def forget(tmp_path, monkeypatch):
    """Puts mine.py in the working folder. Call it to stand for a new process."""
    (tmp_path / "mine.py").write_text(MODULE)
    (tmp_path / "story.txt").write_text("Heavy rain closed the main harbour on Monday.\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])

    def anew():
        custom_variants._allowed.clear()
        sys.modules.pop("mine", None)
        (tmp_path / "imported").unlink(missing_ok=True)

    yield anew
    anew()


def test_it_trains_and_is_imported_again_only_on_request(tmp_path, brief, forget, capsys):
    sumbook.train("rush2015", "run", variant="mine:build", overrides=brief)
    expected = sumbook.summarize([(tmp_path / "story.txt").read_text()], "run")
    record = read_record(tmp_path / "run")
    assert "--variant mine:build" in record.run.command and record.run.overrides.keys() <= {*brief}
    assert any("not in the book" in reason for reason in objections(record))

    forget()
    for line in ("summarize story.txt --model run", "evaluate run --corpus sample"):
        assert main(line.split()) == 2
        assert "add --variant mine:build" in capsys.readouterr().err
    assert main(["summarize", "story.txt", "--model", "run", "--variant", "json:loads"]) == 2
    assert main(["export", "--results", "run"]) == 0
    assert "mine:build (yours)" in capsys.readouterr().out
    assert set(sumbook.load_results("run").query("source == 'yours'").variant) == {"mine:build"}
    assert not (tmp_path / "imported").exists()

    assert main(["summarize", "story.txt", "--model", "run", "--variant", "mine:build"]) == 0
    assert capsys.readouterr().out.splitlines() == expected
    forget()
    assert main(shlex.split("evaluate run --corpus sample --variant mine:build --out again")) == 0
    assert read_record(tmp_path / "again").run.command.endswith("--variant mine:build")


def test_a_forged_card_imports_nothing(trained, tmp_path):
    model = model_files.load(trained(), "cpu")
    for name, message in [("mine:build", "If you trust"), ("a:b; rm x", "cannot exist")]:
        run = model.card.run.model_copy(update={"variant": name})
        model_files.save(tmp_path / "forged", model.network, run, model.card.vocabulary)
        assert json.loads((tmp_path / "forged/model.json").read_text())["run"]["variant"] == name
        with pytest.raises(sumbook.UserError, match=message):
            sumbook.load_model("forged")
    assert not (tmp_path / "imported").exists()


def test_in_a_chapter_it_does_not_borrow_the_headlines_network(brief):
    parameters = {"variants": "abs,mine:build", "overrides": brief, "output_dir": "out"}
    theirs, mine = session.start("rush2015", parameters).run()
    assert mine.run.parameters == theirs.run.parameters + 16 * 17
    assert mine.folder.name == "smoke-sample-mine.build-seed1"


def test_a_classifier_can_be_ones_own(brief, forget):
    sumbook.train("denil2014", "run", variant="mine:classifier", overrides=brief)
    forget()
    found = sumbook.load_model("run", variant="mine:classifier").explain("It is superb.")
    assert found["sentences"][0]["text"] == "It is superb."


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        ("mine:biuld", "Did you mean 'build'"),
        ("absent.part:build", "no module 'absent.part'"),
        ("mine.py:build", "no folder and no .py"),
        ("./mine:build", "no folder and no .py"),
        ("mine:wrong", "returned Identity, but this chapter needs a .*Summarizer"),
    ],
)
def test_a_mistake_is_named(variant, message, brief):
    with pytest.raises(sumbook.UserError, match=message):
        sumbook.train("rush2015", "run", variant=variant, overrides=brief)
