"""Scoring a network that another run has trained, in place of training it again."""

from dataclasses import replace
from pathlib import Path

from sumbook.errors import UserError
from sumbook.experiments.runs.checkpoint_file import CHECKPOINT
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.model_files import locate, read_card
from sumbook.experiments.runs.resuming import AFTER_TRAINING


def reusing(job: Job, folder: Path) -> Job:
    """Refuse the model in `folder` unless the job would have trained the very same network.

    The job's time then includes that training, unless it was counted under another variant.
    """
    if job.processes > 1:
        raise UserError("--reuse trains nothing, so run it without torchrun.")
    model = locate(folder)
    if (model.parent / CHECKPOINT).exists():
        raise UserError(f"{folder} cannot be reused: its run has not finished.")
    trained, now, paper = read_card(model).run, job.describe([]), job.paper
    if paper.task != "summaries" or not {trained.variant, now.variant} <= set(paper.variants):
        raise UserError(f"--reuse is for {paper.chapter}'s own summarizers alone.")
    was = dict(trained) | paper.recipe.checked(trained.recipe).model_dump(mode="json")
    new = dict(now) | now.recipe
    names = ["scale", "corpus", "seed", *sorted(paper.recipe.model_fields.keys() - AFTER_TRAINING)]
    if differs := [name for name in names if was.get(name) != new.get(name)]:
        raise UserError(f"{folder} cannot be reused: it had another {', '.join(differs)}.")
    if trained.data["train"].hash != job.prepared().hash:
        raise UserError(f"{folder} cannot be reused: the training split has changed since.")
    if trained.variant != now.variant:
        return job
    return replace(job, started=job.started - trained.train_seconds)
