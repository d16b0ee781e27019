"""Carrying out a job, whatever its kind."""

from pathlib import Path

from sumbook.results.record import Record, read_record
from sumbook.runs.job import Job
from sumbook.training.distributed import ShareDone, leads, processes
from sumbook.training.launch import launch


def execute(job: Job, trained: Path | None = None) -> Record:
    """`trained` is a finished run whose network this job may use without training its own."""
    if job.processes > processes() and trained is None:  # its processes are yet to be started
        where = [f"--device={job.device.type}", f"--out={job.folder}"]
        launch(job.processes, [*job.arguments, *where])
        return read_record(job.folder)
    if job.processes == 1 and not leads():  # a baseline has nothing to share out
        raise ShareDone
    if job.paper.task == "labels":
        from sumbook.runs.extracting import run_classifier

        return run_classifier(job)
    if job.variant in job.paper.baselines:
        from sumbook.runs.baselines import run_baseline

        return run_baseline(job)
    from sumbook.runs.summarizing import run_summarizer

    return run_summarizer(job, trained)
