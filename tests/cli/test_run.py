"""`sumbook run` and plain papermill, each with a real kernel, on a tiny chapter."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from sumbook import paths
from sumbook.cli import main
from sumbook.experiments.chapter.parameters import DEFAULTS

START = """from sumbook.experiments.chapter.parameters import read_parameters
p = read_parameters(globals())"""
WORK = """
import sys
from sumbook.errors import UserError
if p.corpus == "missing":
    raise UserError("No such corpus.")
if p.corpus == "bug":
    1 / 0
print("epoch 1", file=sys.__stderr__, flush=True)
print(p.scale, p.seeds, p.overrides, p.output_dir)
"""


@pytest.fixture(autouse=True)
def chapter(tmp_path, monkeypatch):
    declared = "\n".join(f"{name} = {value!r}" for name, value in DEFAULTS.items())
    cells = [new_code_cell(source) for source in (declared, START, WORK)]
    cells[0].metadata.tags = ["parameters"]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, tmp_path / "tiny.ipynb")
    monkeypatch.setattr(paths, "CHAPTERS", tmp_path)
    monkeypatch.chdir(tmp_path)
    # The tiny chapter has no paper, and reads no corpus.
    monkeypatch.setattr("sumbook.experiments.chapter.session.make_ready", lambda *_, **__: None)
    monkeypatch.setattr("sumbook.papers.get_paper", lambda chapter: None)


def last_outputs(path):
    return [output.text for output in nbformat.read(path, as_version=4).cells[-1].outputs]


def papermill(*options):
    command = [sys.executable, "-m", "papermill", "tiny.ipynb", "out.ipynb", *options]
    return subprocess.run(command, capture_output=True, text=True)


def test_parameters_reach_the_notebook_and_progress_reaches_the_terminal(capfd):
    out = 'it\'s "my" {runs}'
    assert main(["run", "tiny", "-p", "scale", "cpu", "-p", "seeds", "2,3", "--out", out]) == 0
    captured = capfd.readouterr()
    assert captured.out == f"{out}/tiny-cpu.ipynb\n"
    assert captured.err.splitlines()[-2:] == ["epoch 1", f"As a web page: {out}/tiny-cpu.html"]
    assert "<pre>cpu (2, 3)" in Path(out, "tiny-cpu.html").read_text("utf-8")
    assert last_outputs(Path(out, "tiny-cpu.ipynb")) == [f"cpu (2, 3) {{}} {out}\n"]


def test_a_user_error_in_a_cell_is_one_message(capfd):
    assert main(["run", "tiny", "-p", "corpus", "missing"]) == 2
    assert capfd.readouterr() == ("", "sumbook: No such corpus.\n")
    (draft,) = Path("runs/tiny").iterdir()
    assert draft.match("tiny-smoke.*.unfinished.ipynb")


TRAINS = """from sumbook.display.chapter.session import start
(record,) = start("rush2015", globals()).run()
print("Rate", record.run.recipe["learning_rate"])"""


def test_runs_that_differ_each_keep_their_notebook_and_page(capfd, brief):
    end_with(TRAINS)
    for rate, name in [(0.1, "tiny-smoke"), (0.2, "tiny-smoke-2"), ("0.10", "tiny-smoke")]:
        overrides = json.dumps(brief | {"learning_rate": rate})
        assert main(["run", "tiny", "-p", "variants", "bow", "-p", "overrides", overrides]) == 0
        assert capfd.readouterr().out == f"runs/tiny/{name}.ipynb\n"
    pages = {page.stem: page.read_text("utf-8") for page in Path("runs/tiny").glob("*.html")}
    assert "Rate 0.1" in pages["tiny-smoke"] and "Rate 0.2" in pages["tiny-smoke-2"]
    assert last_outputs("runs/tiny/tiny-smoke-2.ipynb") == ["Rate 0.2\n"]
    assert len(pages) == len(list(Path("runs/tiny").glob("*.ipynb"))) == 2


@pytest.mark.parametrize("kept", ["tiny-smoke.ipynb", "tiny-smoke.html"])
def test_a_file_that_does_not_say_which_runs_it_shows_is_kept(kept, capfd):
    (file := Path("out", kept)).parent.mkdir()
    file.write_text("mine")
    assert main(["run", "tiny", "--out", "out"]) == 0
    assert capfd.readouterr().out == "out/tiny-smoke-2.ipynb\n" and file.read_text() == "mine"


def test_a_kernel_that_never_starts_is_tried_again(tmp_path, monkeypatch):
    once = "import os, runpy\nif not os.path.exists('tried'): os._exit(os.mkdir('tried') or 1)\n"
    start = "runpy.run_module('ipykernel_launcher', run_name='__main__')"
    spec = {"argv": [sys.executable, "-c", once + start, "-f", "{connection_file}"]}
    (folder := tmp_path / "kernels/python3").mkdir(parents=True)
    (folder / "kernel.json").write_text(
        json.dumps(spec | {"language": "python", "display_name": "A"})
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    assert main(["run", "tiny"]) == 0 and Path("tried").exists()


def test_any_other_error_keeps_its_traceback(capfd):
    assert main(["run", "tiny", "-p", "corpus", "bug"]) == 1
    error = capfd.readouterr().err
    assert "ZeroDivisionError" in error and "Traceback" in error


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tinny"], "Did you mean 'tiny'"),
        (["tiny", "-p", "sclae", "cpu"], "Did you mean 'scale'"),
        (["tiny", "-p", "scale", "cpuu"], "Did you mean 'cpu'"),
        (["tiny", "-p", "processes", "1.5"], "whole number"),
        (["tiny", "-p", "output_dir", "runs/a", "--out", "runs/b"], "only one"),
    ],
)
def test_a_mistake_stops_before_anything_runs(arguments, message, capsys):
    assert main(["run", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not Path("runs").exists()


def test_a_chapter_that_trains_nothing_is_not_offered(capsys):
    nbformat.write(new_notebook(cells=[new_code_cell("1 + 1")]), "primer.ipynb")
    assert main(["run", "primer"]) == 2
    assert "tiny" in capsys.readouterr().err


def test_plain_papermill_passes_yaml():
    assert papermill("-y", "{seeds: [4, 5], overrides: {beam: 1}}").returncode == 0
    assert last_outputs("out.ipynb") == ["smoke (4, 5) {'beam': 1} None\n"]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("sclae", "cpu", "Did you mean 'scale'"),
        ("scale", "cpuu", "Did you mean 'cpu'"),
        ("seeds", "True", "seeds=True: expected whole numbers"),
    ],
)
def test_plain_papermill_stops_at_a_mistake(name, value, message):
    done = papermill("-p", name, value)
    assert done.returncode != 0
    assert message in done.stderr
    assert last_outputs("out.ipynb") == []


SLOW_TO_SAVE = """
import os, signal, time
from sumbook.experiments.runs.signals import held_back
with held_back() as signals:
    os.kill(os.getppid(), signal.SIGTERM)
    while not signals:
        time.sleep(0.05)
    time.sleep(3)  # by now Jupyter's usual wait would have ended in a second signal
    if len(signals) == 1:
        open("saved", "w").close()
"""


def end_with(source):
    notebook = nbformat.read("tiny.ipynb", as_version=4)
    notebook.cells[-1].source = source
    nbformat.write(notebook, "tiny.ipynb")


def run_ending_with(source):
    end_with(source)
    program = "from sumbook import cli, paths; paths.CHAPTERS = paths.Path(); cli.main()"
    command = [sys.executable, "-c", program, "run", "tiny"]
    return subprocess.run(command, capture_output=True, text=True, timeout=200)


def test_sigterm_reaches_the_kernel_and_waits_for_it_to_save():
    done = run_ending_with(SLOW_TO_SAVE)
    assert (done.returncode, done.stderr) == (-signal.SIGTERM, "") and Path("saved").exists()


def test_a_kernel_that_has_finished_but_will_not_exit_is_not_waited_for():
    done = run_ending_with("import atexit, time\natexit.register(time.sleep, 3600)")
    assert done.stdout == "runs/tiny/tiny-smoke.ipynb\n"
