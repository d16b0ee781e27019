"""A chapter trains the `build` that its notebook defines."""

import inspect
import os
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from safetensors.torch import load_file
from traitlets.config import Config

import sumbook
from sumbook.display.chapter import session
from sumbook.experiments.records.publish import objections
from sumbook.experiments.runs import notebook_code, variants
from sumbook.papers import chopra2016

IMPORTS = "from sumbook.papers.chopra2016 import *"
BUILD = inspect.getsource(chopra2016.build)
SCALED = """
import dataclasses
import torch
from sumbook.nn import attention


@dataclasses.dataclass
class Start:
    value: float = 0.5


def made(value):
    return nn.Parameter(torch.tensor([value] * SIZE))


class Base(attention.DotScore):
    pass


class DotScore(Base):
    def __init__(self, P=None):
        super().__init__(P)
        self.scale = made(Start().value)

    def forward(self, query, memory):
        return self.scale.mean() * super().forward(query, memory)
"""


@pytest.fixture
def cells(tmp_path, monkeypatch):
    """Runs cells in IPython, and gives the notebook's globals."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr(variants, "_named", {})
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}))

    def run(*sources):
        for source in sources:
            shell.run_cell(source, store_history=True).raise_error()
        return shell.user_ns

    return run


def test_only_an_unedited_cell_is_the_books(cells):
    def is_the_books(*more):
        return notebook_code.is_a_copy(cells(IMPORTS, *more)["build"], chopra2016.build)

    assert is_the_books() and is_the_books(BUILD) and is_the_books(f"{BUILD}    # a comment")
    assert not is_the_books(BUILD.replace("layers=2", "layers=3"))
    assert not is_the_books(BUILD, SCALED)
    assert not is_the_books(BUILD, "from sumbook.nn.attention import AdditiveScore as DotScore")


def test_a_class_from_another_cell_is_trained_with_each_variants_recipe(cells, brief):
    given = {"variants": "ras-elman,ras-lstm", "overrides": brief}
    build = cells(IMPORTS, BUILD, SCALED, "for SIZE in (2, 3): pass")["build"]
    elman, lstm = session.start("chopra2016", given).run(build)
    assert (elman.run.variant, lstm.run.variant) == ("cell:build", "ras-lstm+cell:build")
    assert (elman.run.recipe["decoder"], lstm.run.recipe["decoder"]) == ("elman", "lstm")
    assert load_file(lstm.folder / "model/weights.safetensors")["decoder.score.scale"].shape == (3,)
    assert any("not in the book" in reason for reason in objections(lstm))

    variants._named.clear()  # as in a new process
    kept = f"{lstm.folder}/model/code/cell.py:build"
    with pytest.raises(sumbook.UserError, match="If you trust that code") as refusal:
        sumbook.load_model(lstm.folder)
    assert kept in str(refusal.value)
    assert sumbook.load_model(lstm.folder, variant=kept).summarize(["The police said so."])


def test_a_subclass_may_take_its_bases_name(cells):
    twice = "class DotScore(DotScore):\n    mark = 1"
    module = {}
    exec(notebook_code.gather(cells(IMPORTS, BUILD, twice, twice)["build"]), module)
    assert module["DotScore"].mark == 1 and module["DotScore"].__bases__ == (chopra2016.DotScore,)


def test_a_patched_library_does_not_pass_as_the_books(cells, monkeypatch):
    step = cells("def step(self, y, memory, state): pass")["step"]
    monkeypatch.setattr(chopra2016.RASDecoder, "step", step)
    with pytest.raises(sumbook.UserError, match=r"replaced RASDecoder\.step"):
        session.start("chopra2016", {}).run(chopra2016.build)


def test_an_edited_cell_trains_in_several_processes(cells, brief, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    given = {"variants": "ras-lstm", "overrides": brief, "processes": 2, "device": "cpu"}
    chapter = session.start("chopra2016", given)
    (record,) = chapter.run(cells(IMPORTS, BUILD, SCALED, "SIZE = 3")["build"])
    assert record.run.notes["processes"] == 2 and chapter.jobs[0].is_finished()
    assert "decoder.score.scale" in load_file(record.folder / "model/weights.safetensors")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("SIZE = torch.tensor(3)", "the global SIZE, a Tensor"),
        (
            "SIZE = 3\ndef extra(self): pass\nDotScore.extra = extra",
            "DotScore.extra was set outside",
        ),
        ("SIZE = 3\nmade = lambda value: None", "cannot keep the source of <lambda>"),
    ],
)
def test_what_cannot_be_kept_as_source_is_refused(cells, more, message):
    with pytest.raises(sumbook.UserError, match=message):
        notebook_code.gather(cells(IMPORTS, BUILD, SCALED, more)["build"])
