"""A researcher's own variant, from a file in the working folder."""

import importlib
import json
import os
import shlex
import signal
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

import sumbook
from sumbook.cli import main
from sumbook.display.chapter import session
from sumbook.experiments.records.publish import objections
from sumbook.experiments.records.record import read_record
from sumbook.experiments.records.systems import group
from sumbook.experiments.runs import model_files, variants
from sumbook.training.loop import Trainer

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
        variants._named.clear()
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
    assert "Yours: mine:build" in capsys.readouterr().out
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
    assert mine.folder.name.startswith("smoke-sample-mine.build-seed1+")


SIZED = """
from parts import WIDTH
from sumbook.papers import rush2015
from torch import nn, zeros


class Recipe(rush2015.Recipe):
    more: int = 0


def build(recipe: Recipe, vocabulary):
    model = rush2015.build(recipe, vocabulary)
    model.spare = nn.Parameter(zeros(WIDTH + recipe.more))
    return model
"""


def set_width(width):
    """With the same size and time, by which Python would take it for the file that it compiled."""
    Path("sized.py").write_text(SIZED)
    Path("parts.py").write_text(f"WIDTH = {width}")
    os.utime("parts.py", (0, 0))


def width(model):
    return len(model_files.load(model, "cpu").network.spare)


def test_a_rewritten_helper_is_trained_fresh_and_the_run_keeps_the_old(brief, forget, monkeypatch):
    set_width(1)
    monkeypatch.syspath_prepend(Path.cwd())
    stale = importlib.import_module("sized").build
    for name in ("sized", "parts"):
        monkeypatch.setitem(sys.modules, name, sys.modules.pop(name))
    given = {"variants": [stale], "overrides": brief | {"more": "10"}, "output_dir": "out"}
    chapter = session.start("rush2015", given)
    (first,) = chapter.run()
    set_width(2)
    (second,) = chapter.run()
    assert (width(first.folder), width(second.folder)) == (11, 12)
    assert first.run.overrides["more"] == 10
    assert len({system.label for system in group([first, second])}) == 2
    assert sumbook.load_results("out").query("source == 'yours'").code.nunique() == 2

    forget()
    with pytest.warns(match="has changed"), pytest.raises(sumbook.UserError, match="no longer"):
        sumbook.load_model(first.folder, variant="sized:build")
    sumbook.load_model(first.folder, variant=f"{first.folder}/model/code/sized.py:build")
    assert width(first.folder) == 11


def test_edited_code_is_no_finished_or_unfinished_run(add_corpus, toy):
    add_corpus("toy", train=toy, valid=toy, test=toy)
    small = {"epochs": 3, "embedding": 4, "hidden": 4, "word2vec_epochs": 0}

    def train():
        options = {"scale": "cpu", "corpus": "toy", "overrides": small}
        sumbook.train("rush2015", "run", variant="sized:build", **options)

    set_width(1)
    interrupt = patch.object(Trainer, "set_learning_rate", lambda _: signal.raise_signal(2))
    with interrupt, pytest.raises(KeyboardInterrupt):
        train()
    for state in ("an unfinished", "a finished"):
        set_width(2)
        with pytest.raises(sumbook.UserError, match=f"holds {state} run.*code has changed"):
            train()
        set_width(1)
        train()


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
        ("absent.py:build", "no file absent.py"),
        ("./mine:build", "write MODULE:FUNCTION"),
        ("bwo+mine:build", "Did you mean 'bow'"),
        (lambda recipe, vocabulary: None, "Define .*lambda.* with def"),
        ("mine:wrong", "returned Identity, but this chapter needs a .*Summarizer"),
    ],
)
def test_a_mistake_is_named(variant, message, brief):
    with pytest.raises(sumbook.UserError, match=message):
        sumbook.train("rush2015", "run", variant=variant, overrides=brief)
