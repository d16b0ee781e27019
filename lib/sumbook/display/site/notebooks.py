"""Executing a notebook for the site."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import nbformat

from sumbook.experiments.chapter.execute import NEVER_STARTED
from sumbook.usertext.controls import without_controls


def execute(stage: Path, name: str, scratch: Path, environment: dict[str, str]) -> str | None:
    """Execute a staged notebook in place, in a folder of its own. Return what went wrong."""
    started = time.monotonic()
    folder = Path(tempfile.mkdtemp(dir=scratch))
    notebook = nbformat.read(stage / name, as_version=4)
    nbformat.write(notebook, folder / "in.ipynb")
    command = [sys.executable, "-m", "papermill", "in.ipynb", "out.ipynb", "--no-progress-bar"]
    if any(has_tag(cell, "parameters") and "output_dir" in cell.source for cell in notebook.cells):
        command += ["-p", "output_dir", f"runs/{Path(name).stem}"]
    done = run_quietly(command, folder, environment)
    if done.returncode and NEVER_STARTED.search(done.stdout):
        done = run_quietly(command, folder, environment)
    if (folder / "out.ipynb").exists():
        notebook = without_run_details(nbformat.read(folder / "out.ipynb", as_version=4))
    if done.returncode:
        return f"{name} failed{first_error(notebook) or ':' + os.linesep + done.stdout[-2000:]}"
    nbformat.write(notebook, stage / name)
    print(f"executed {name} in {time.monotonic() - started:.0f} s", file=sys.stderr)
    return None


def kernel_environment(scratch: Path) -> dict[str, str]:
    """One thread, no corpus, and this Python's commands first for a cell that uses the shell."""
    environment = {
        **os.environ,
        **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")},
        "SUMBOOK_DATA": str(scratch / "no-corpora"),
        "SUMBOOK_CACHE": str(scratch / "cache"),
        "XDG_DATA_HOME": str(scratch / "no-corpora"),
        "TMPDIR": str(scratch),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
    }
    environment.pop("MPLBACKEND", None)  # any backend but the kernel's own draws nothing
    return environment


def models_of(page: Path) -> list[str]:
    """The models that an executed notebook's "Try it" boxes ask for, in their metadata."""
    cells = nbformat.read(page, as_version=4).cells
    about = (output.get("metadata", {}) for cell in cells for output in cell.get("outputs", []))
    return [name for each in about for name in each.get("text/html", {}).get("sumbook_models", [])]


def has_tag(cell: nbformat.NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def without_run_details(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Drop papermill's cells and notes, and standard error. Readers can download the notebook."""
    added = ("injected-parameters", "papermill-error-cell-tag")
    notebook.cells = [cell for cell in notebook.cells if not any(has_tag(cell, t) for t in added)]
    notebook.metadata.pop("papermill", None)
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return notebook


def first_error(notebook: nbformat.NotebookNode) -> str | None:
    for number, cell in enumerate(notebook.cells, 1):
        for output in cell.get("outputs", []):
            if output.output_type == "error" and not has_tag(cell, "raises-exception"):
                traceback = without_controls("\n".join(output.traceback))
                return f" in cell {number} with {output.ename}: {output.evalue}\n{traceback}"
    return None


def run_quietly(
    command: list[str], folder: Path, environment: dict[str, str]
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
