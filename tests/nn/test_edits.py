"""The code that is shown is the code that runs: a twin gives way to any change."""

import ast
import importlib
import inspect
import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import torch

import sumbook
from sumbook.experiments.fast import TWINS, left_plain, skipped_by_twin, tuned
from sumbook.experiments.fast.agreement import AGREED, fingerprint
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs.writer import Writer
from sumbook.nn.attention import temporal
from sumbook.nn.attentive_decoders import RASDecoder
from sumbook.nn.cells import ElmanCell, LinearOutputLSTMCell
from sumbook.nn.summarizer import Summarizer, shifted
from sumbook.search.beam import BeamSearch
from sumbook.training.loop import Trainer

CHAPTERS = Path(__file__).parents[2] / "book/chapters"
WITH_A_TWIN = {base for kind in (*TWINS, BeamSearch) for base in kind.__mro__}
WITH_A_TWIN |= {ElmanCell, LinearOutputLSTMCell, shifted, temporal}  # which a twin may go round


def shown_functions():
    """Each one that a chapter lists, and that a twin replaces or belongs with."""
    for file in sorted(CHAPTERS.glob("*.ipynb")):
        cells = nbformat.read(file, as_version=4).cells
        code = [cell.source for cell in cells if cell.cell_type == "code"]
        nodes = [n for c in code if "show_source(" in c for n in ast.walk(ast.parse(c))]
        names = {}
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and node.module in AGREED:
                exec(ast.unparse(node), names)
        calls = [
            n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == "show_source"
        ]
        for text in (ast.unparse(part) for call in calls for part in call.args):
            if names.get(text.partition(".")[0]) in WITH_A_TWIN:
                part = eval(text, names)
                parts = vars(part).values() if inspect.isclass(part) else [part]
                functions = filter(inspect.isfunction, parts)
                yield from (f"{f.__module__}:{f.__qualname__}" for f in functions)


def test_the_twins_were_last_held_equal_to_today_s_plain_code():
    """If not, make each twin match, and run `python benchmarks/agree.py`."""
    sources = {name: inspect.getsource(importlib.import_module(name)) for name in AGREED}
    assert {name: fingerprint(source) for name, source in sources.items()} == AGREED


def test_an_edit_to_any_shown_function_takes_effect_as_on_the_plain_path(tmp_path):
    gives_nothing_to_spoil = ("__init__", "__len__", "find_neighbours", "most_sentences")
    functions = [
        f for f in dict.fromkeys(shown_functions()) if not f.endswith(gives_nothing_to_spoil)
    ]
    functions.remove("sumbook.nn.attentive_decoders:StepwiseDecoder.step")  # it only raises
    shutil.copytree(Path(sumbook.__file__).parent, tmp_path / "sumbook")
    script = Path(__file__).with_name("edit_the_library.py")
    done = subprocess.run([sys.executable, script, tmp_path, *functions], capture_output=True)
    assert not done.returncode, done.stderr.decode()

    report = json.loads(done.stdout)
    assert len(report) == len(functions) > 35
    assert [name for name, changed in report.items() if not changed["plain"]] == []
    assert [name for name, changed in report.items() if changed["usual"] != changed["plain"]] == []
    for name in ("RASDecoder.step", "GRUDecoder.step", "BaseSummarizer.log_likelihood"):
        assert "weights" in report[name]["usual"]
    assert report["WordSoftmax.log_probs"]["usual"] == ["summaries"]


def test_a_comment_or_a_docstring_is_no_edit():
    code = "def f(x):\n    if x:\n        x += 1\n    return x\n"
    assert fingerprint(code) == fingerprint(code.replace(":\n", ':  # why\n    """What."""\n', 1))
    assert fingerprint(code) != fingerprint(code.replace("    return", "        return"))
    assert fingerprint(code) != fingerprint(code.replace("1", "1.0"))


@pytest.mark.parametrize("how", ["class", "instance", "hook", "subclass", "layer"])
def test_a_change_made_while_running_takes_effect_too(untrained, toy, monkeypatch, how):
    writer, calls = untrained("chopra2016", "ras-elman", plain=True), []
    network, forward = writer.network, ElmanCell.forward
    cell = network.decoder.cell

    def noted(*given):
        calls.append(how)
        return forward(cell, *given[-3:])

    class Layer(torch.nn.Linear):
        def forward(self, x):
            calls.append(how)
            return super().forward(x)

    match how:
        case "class":
            monkeypatch.setattr(ElmanCell, "forward", noted)
        case "instance":
            cell.forward = noted
        case "hook":
            cell.W.register_forward_hook(lambda *_: calls.append(how))
        case "subclass":
            cell.__class__ = type("Cell", (ElmanCell,), {"forward": noted})
        case "layer":
            cell.W.__class__ = Layer
    tuned(network).train()(writer.collate([writer.pair(writer.read(toy[0][0]), toy[0][1])]))
    assert calls and list(left_plain(network)) == ["RASDecoder"]
    assert type(network) is not Summarizer  # the rest keeps its speed


def test_all_that_a_twin_goes_round_is_watched(untrained):
    network = untrained("nallapati2016", "words-lvt2k-ptr", plain=True).network
    parts = [each for part in network.modules() for each in skipped_by_twin(part)]
    kinds = {Trainer, *WITH_A_TWIN, *(p if inspect.isclass(p) else type(p) for p in parts)}
    assert {k.__module__ for k in kinds if k.__module__.startswith("sumbook.")} <= set(AGREED)


def test_a_run_says_which_part_is_plain_and_why(brief, tmp_path, monkeypatch, capsys):
    def train(name):
        sumbook.train("chopra2016", tmp_path / name, device="cpu", overrides=brief)
        return read_record(tmp_path / name).run

    usual, step = train("usual"), RASDecoder.step
    assert "departures" not in usual.notes and "plain code" not in capsys.readouterr().err

    def without_context(self, y, memory, state):
        return step(self, y, memory._replace(values=0 * memory.values), state)

    monkeypatch.setattr(RASDecoder, "step", without_context)
    edited = train("edited")
    (said,) = edited.notes["departures"]
    assert "RASDecoder.step has been replaced" in said and said in capsys.readouterr().err
    assert edited.curve[-1].train_loss != pytest.approx(usual.curve[-1].train_loss, rel=1e-3)


def test_the_switch_turns_every_twin_off(brief, tmp_path, monkeypatch):
    monkeypatch.setenv("SUMBOOK_PLAIN", "1")
    sumbook.train("nallapati2016", tmp_path, device="cpu", overrides=brief | {"precision": "auto"})
    notes, writer = read_record(tmp_path).run.notes, Writer.load(tmp_path, "cpu")
    assert "SUMBOOK_PLAIN" in notes["departures"][0] and notes["precision"] == "float32"
    assert not {type(part) for part in writer.network.modules()} & set(TWINS.values())
    assert writer.kind_of_search() is BeamSearch
    monkeypatch.setenv("SUMBOOK_PLAIN", "yes")
    with pytest.raises(sumbook.UserError, match="SUMBOOK_PLAIN"):
        Writer.load(tmp_path, "cpu")
