"""A chapter trains the `build` that its notebook defines."""

import ast
import inspect
import os
import sys

import nbformat
import papermill
import pytest
from IPython.core.interactiveshell import InteractiveShell
from safetensors.torch import load_file
from traitlets.config import Config

import sumbook
from sumbook.display.chapter import session
from sumbook.experiments.records.publish import objections
from sumbook.experiments.records.record import load_records
from sumbook.experiments.runs import notebook_code, variants
from sumbook.papers import chapters, chopra2016, get_paper
from sumbook.paths import CHAPTERS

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


def test_an_import_is_kept_even_if_its_object_does_not_name_its_module(cells):
    uses = """
import xml.dom.minidom
from pydantic import PositiveInt as Count

def build(recipe, vocabulary):
    return Count, xml.dom.minidom.parse
"""
    lines = notebook_code.gather(cells(uses)["build"]).splitlines()
    assert {"from pydantic import PositiveInt as Count", "import xml.dom.minidom"} <= set(lines)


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


def test_an_edit_to_a_chapters_cell_is_in_the_model_that_papermill_trains(tmp_path):
    notebook = nbformat.read(CHAPTERS / "chopra2016.ipynb", as_version=4)
    (cell,) = [cell for cell in notebook.cells if "build" in cell.metadata.get("tags", [])]
    assert cell.source.count("recipe.kernel)") == 1
    cell.source = cell.source.replace("recipe.kernel)", "11)")
    nbformat.write(notebook, tmp_path / "edited.ipynb")
    given = {"variants": "ras-lstm", "output_dir": str(tmp_path / "runs")}
    papermill.execute_notebook(tmp_path / "edited.ipynb", None, given, cwd=tmp_path)

    (record,) = load_records(tmp_path / "runs")
    assert (record.run.variant, record.run.recipe["kernel"]) == ("ras-lstm+cell:build", 5)
    weights = load_file(record.folder / "model/weights.safetensors")
    assert any(11 in tensor.shape for name, tensor in weights.items() if "encoder" in name)


@pytest.mark.parametrize("chapter", chapters())
def test_no_other_cell_makes_a_chapters_build_the_readers_own(chapter, cells):
    """Each name that the cell imports must mean the same by the time that it is trained."""
    notebook = nbformat.read(CHAPTERS / f"{chapter}.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    first = next(i for i, cell in enumerate(code) if "build" in cell.metadata.get("tags", []))
    last = next(i for i, cell in enumerate(code) if "session.run(build)" in cell.source)
    namespace = cells(code[first].source)
    for node in (
        node for cell in code[first + 1 : last + 1] for node in ast.walk(ast.parse(cell.source))
    ):
        if isinstance(node, ast.Import | ast.ImportFrom):
            cells(ast.unparse(node))
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            namespace[node.name] = object()
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            namespace[node.id] = object()
    assert notebook_code.is_a_copy(namespace["build"], get_paper(chapter).build)
