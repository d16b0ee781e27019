"""Carrying out a job, whatever its kind."""

from dataclasses import replace
from pathlib import Path

from sumbook.errors import UserError
from sumbook.experiments.fast.precision import tensor_float
from sumbook.experiments.records.identity import AFTER_TRAINING, differences, in_words
from sumbook.experiments.records.record import Record, read_record
from sumbook.experiments.runs import data_parallel
from sumbook.experiments.runs.checkpoints import CHECKPOINT
from sumbook.experiments.runs.folder import claimed, require_free, with_advice
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.launch import launch_job
from sumbook.experiments.runs.model_files import locate, read_card
from sumbook.experiments.runs.progress import tell


def run_job(job: Job, trained: Path | None = None) -> Record:
    """Start the job, go on from its checkpoint or, if it is finished, return its record.

    `trained` is a finished run whose network this job may use without training its own.
    """
    if job.is_kept():
        record = read_record(job.folder)
        is_current = record.run.provenance.library.hash == job.provenance.library.hash
        made = "" if is_current else " Another commit or release of Sumbook made it."
        tell(f"{job.folder} is finished, and is kept.{made}")
        (job.folder / CHECKPOINT).unlink(missing_ok=True)
        return record
    if job.processes > data_parallel.processes() and trained is None:
        return launch_job(job)

    with with_advice(job.folder), claimed(job.folder):
        require_free(job.folder, job.run)  # another may have ended since the check
        record = train_and_score(job.resumed(), trained)
        (job.folder / CHECKPOINT).unlink(missing_ok=True)
    return record


@tensor_float(allowed=False)  # but for the steps of 16-bit training
def train_and_score(job: Job, trained: Path | None = None) -> Record:
    """Each kind of run is imported only when it is needed, as their libraries are slow to load."""
    if job.paper.task == "labels":
        from sumbook.experiments.runs.classifying import run_classifier

        return run_classifier(job)
    if job.variant.is_pretrained:
        from sumbook.experiments.runs.pretrained import run_pretrained

        return run_pretrained(job)
    if job.variant.is_baseline:
        from sumbook.experiments.baselines.summaries import run_baseline

        return run_baseline(job)
    from sumbook.experiments.runs.summarizing import run_summarizer

    return run_summarizer(job, trained)


def run_under_torchrun(job: Job) -> Record:
    """What each of torchrun's processes does. Rank 0 runs the job. The others only help to train,
    and then raise `WorkerFinished`."""
    main = data_parallel.is_main_process()
    (kept,) = data_parallel.any_process(main and job.is_kept())
    if main:
        return run_job(job)
    if not kept and job.processes > 1:  # a baseline has nothing to share out
        with with_advice(job.folder):
            train_and_score(job)
    raise data_parallel.WorkerFinished


def reusing(job: Job, folder: Path) -> Job:
    """Refuse the model in `folder` unless the job would have trained the very same network.

    The job's time then includes that training, unless it was counted under another variant.
    """
    if job.processes > 1:
        raise UserError("--reuse trains nothing, so run it without torchrun.")
    card, now, paper = read_card(locate(folder)), job.run, job.paper
    card.require_finished(folder)
    trained = card.run
    if paper.task != "summaries" or not {trained.variant, now.variant} <= set(paper.variants):
        raise UserError(f"--reuse is for {paper.chapter}'s own summarizers alone.")
    free = {"variant", "processes", *AFTER_TRAINING}
    found = differences(trained, now, free)
    if found := found or differences(trained, job.describe(job.training_data()), free):
        raise UserError(f"{folder} cannot be reused: {in_words(found)}.")
    if trained.variant != now.variant:
        return job
    return replace(job, started=job.started - trained.train_seconds)
