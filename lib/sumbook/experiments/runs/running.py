"""Carrying out a job, whatever its kind."""

from contextlib import nullcontext
from pathlib import Path

from sumbook.experiments.records.record import Record, read_record
from sumbook.experiments.runs.checkpoint_file import CHECKPOINT
from sumbook.experiments.runs.data_parallel import (
    WorkerFinished,
    any_process,
    is_main_process,
    processes,
)
from sumbook.experiments.runs.folder import claimed, require_free, with_advice
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.launch import launch
from sumbook.experiments.runs.progress import terminal


def execute(job: Job, trained: Path | None = None) -> Record:
    """Start the job, go on from its checkpoint or, if it is finished, return its record.

    `trained` is a finished run whose network this job may use without training its own.
    """
    (finished,) = any_process(is_main_process() and job.scale != "smoke" and job.is_finished())
    if not is_main_process() and (
        finished or job.processes == 1
    ):  # a baseline has nothing to share out
        raise WorkerFinished
    if finished:
        print(f"{job.folder} is finished, and is kept.", file=terminal())
        (job.folder / CHECKPOINT).unlink(missing_ok=True)
        return read_record(job.folder)
    if job.processes > processes() and trained is None:  # its processes are yet to be started
        where = [f"--device={job.device.type}", f"--out={job.folder}"]
        launch(job.processes, [*job.arguments(job.start.given if job.start else None), *where])
        return read_record(job.folder)

    with with_advice(job.folder), claimed(job.folder) if is_main_process() else nullcontext():
        if is_main_process():
            require_free(job.folder, job.describe([]))  # another may have ended since the check
            job = job.resumed()
        record = _carry_out(job, trained)
        (job.folder / CHECKPOINT).unlink(missing_ok=True)
    return record


def _carry_out(job: Job, trained: Path | None) -> Record:
    if job.paper.task == "labels":
        from sumbook.experiments.studies.denil2014 import run_classifier

        return run_classifier(job)
    if job.variant in job.paper.pretrained:
        from sumbook.experiments.runs.pretrained import run_pretrained

        return run_pretrained(job)
    if job.variant in job.paper.baselines:
        from sumbook.experiments.runs.baselines import run_baseline

        return run_baseline(job)
    from sumbook.experiments.runs.summarizing import run_summarizer

    return run_summarizer(job, trained)
