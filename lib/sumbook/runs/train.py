"""Carrying out a job, whatever its kind."""

from pathlib import Path

from sumbook.results.record import Record
from sumbook.runs.job import Job


def execute(job: Job, trained: Path | None = None) -> Record:
    """`trained` is a finished run whose network this job may use without training its own."""
    if job.paper.task == "labels":
        from sumbook.runs.extracting import run_classifier

        return run_classifier(job)
    if job.variant in job.paper.baselines:
        from sumbook.runs.baselines import run_baseline

        return run_baseline(job)
    from sumbook.runs.summarizing import run_summarizer

    return run_summarizer(job, trained)
