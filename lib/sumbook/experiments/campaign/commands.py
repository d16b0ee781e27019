"""The command that carries out a task, and the folder that it works in."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import nbformat

from sumbook.experiments.campaign.tasks import Task
from sumbook.experiments.records.record import RECORD, Record, read_record
from sumbook.experiments.runs.folder import folder_name
from sumbook.experiments.runs.job import Job, set_flags
from sumbook.experiments.runs.model_files import MODEL
from sumbook.experiments.runs.running import run_job
from sumbook.paths import CHAPTERS


def run_folder(task: Task, folder: Path) -> Path:
    """Where a task's record appears. A chapter names the folders of its training runs."""
    if task.tested_on or not task.test:
        return folder / "run"
    overrides = task.normal().overrides
    return folder / folder_name(task.scale, task.corpus, task.variant, task.seed, overrides)


def bring(record: Record, model: Path | None, folder: Path) -> Path:
    """Copy a published record and its weights into a run's folder below `folder`. Returns it."""
    target = run_folder(Task.of(record), folder)
    shutil.rmtree(target, ignore_errors=True)
    if model:
        shutil.copytree(model, target / MODEL)
    shutil.copytree(record.folder, target, dirs_exist_ok=True)
    return target


def command(task: Task, folder: Path, device: str, trained: Path | None = None) -> list[str]:
    """The run of the task's parent, if it has one, must be in `folder`. `trained` is a run
    that has done this task's training already."""
    python = [sys.executable, "-m"]
    where = [f"--device={device}", f"--out={run_folder(task, folder)}"]
    if task.tested_on and task.parent:
        model, settings = str(run_folder(task.parent, folder)), set_flags(task.decoding)
        return [
            *python,
            "sumbook",
            "evaluate",
            model,
            "--corpus",
            task.tested_on,
            *settings,
            *where,
        ]
    if not task.test:  # a chapter always scores the test split
        words = ["train", task.chapter, "--variant", task.variant, "--scale", task.scale]
        return [*python, "sumbook", *words, *set_flags(task.overrides), "--no-test", *where]

    parameters = {
        "scale": task.scale,
        "corpus": task.corpus,
        "variants": ",".join(t.variant for t in (task.parent, task) if t),  # which share a network
        "seeds": task.seed,
        "device": device,
        "output_dir": str(folder),
        "overrides": json.dumps(task.overrides),
    }
    nbformat.write(training_cells(task.chapter, trained), folder / "in.ipynb")
    settings = ["--no-progress-bar", "--parameters_yaml", json.dumps(parameters)]
    return [*python, "papermill", "in.ipynb", "out.ipynb", *settings]


def training_cells(chapter: str, trained: Path | None = None) -> nbformat.NotebookNode:
    """A chapter without its prose and figures, which would be drawn again for every run."""
    notebook = nbformat.read(CHAPTERS / f"{chapter}.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    first = next(i for i, cell in enumerate(cells) if "parameters" in cell.metadata.get("tags", []))
    last = "_ = session.run()"
    if trained:
        last = f"from {__name__} import _score\n_score(session.jobs[0], {str(trained)!r})"
    notebook.cells = [*cells[first : first + 2], nbformat.v4.new_code_cell(last)]
    return notebook


def _score(job: Job, trained: str) -> None:
    """Score another run's network as the job's own, with the time that it took to train."""
    started = job.started - read_record(Path(trained)).run.train_seconds
    run_job(replace(job, started=started), Path(trained))


def is_finished(task: Task, folder: Path) -> bool:
    return (run_folder(task, folder) / RECORD).exists()
