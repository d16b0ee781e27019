"""How fast a summarizer's run goes on this machine, timed on a network that is thrown away."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import torch

from sumbook.corpora.prepared import Pairs
from sumbook.corpora.store import Split
from sumbook.experiments.fast.precision import tensor_float
from sumbook.experiments.fast.trainer import FastTrainer
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.summarizing import (
    curve_figures,
    measure_on,
    pairs_of,
    training_collate,
    training_pairs,
    untrained_writer,
)
from sumbook.experiments.runs.training import flushing_denormals
from sumbook.experiments.runs.writer import Writer
from sumbook.experiments.studies import study_of
from sumbook.training.loop import row_losses

WARM_UP = 2  # steps that are not timed
MOST_STEPS = 200
ENOUGH = (8, 3.0), (3, 15.0)  # steps and seconds of timing: a slow device gets fewer steps
SAVES_AT_THE_ENDS = 20  # two checkpoints, each of eight models' size, and the model a few times


@dataclass(frozen=True)
class Pace:
    """In seconds."""

    example: float  # of training
    validation: float  # with saving the model, if it is the best so far
    scoring: float  # all that a run does but once


@tensor_float(allowed=False)
def measure_pace(job: Job) -> Pace:
    """An untrained model's search runs to its longest, so the scoring is seldom underrated."""
    train, valid = job.prepared(), job.split("valid")
    writer = untrained_writer(job, train)

    def score(split: Split) -> None:
        measure_on(writer, split, [writer.read(row["source"]) for row in split.rows], study)

    study = study_of(job.paper.chapter)
    score(replace(valid, rows=valid.rows[:1]))  # imports the scorers
    some = replace(
        valid, rows=valid.rows[: max(writer.hypotheses_at_once() // writer.recipe.beam, 16)]
    )
    held, size = pairs_of(writer, some), job.recipe.batch_size
    losses = _timed(job, lambda: row_losses(writer.network, held, writer.collate, size))
    curve = _timed(job, lambda: curve_figures(writer, valid, held))
    scored = _timed(job, lambda: score(some))
    with TemporaryDirectory() as folder:
        model = Path(folder), writer.network, job.run, writer.vocabulary
        saving = _timed(job, lambda: model_files.save(*model))

    pairs = training_pairs(writer, train)
    example = _seconds_an_example(job, writer, pairs)  # last, as it may leave the weights diverged

    rows = len(valid) + study.rows_of_work(job, valid) + (len(job.split("test")) if job.test else 0)
    validation = losses * len(valid) / len(some) + curve + saving
    return Pace(example, validation, scored * rows / len(some) + SAVES_AT_THE_ENDS * saving)


def _seconds_an_example(job: Job, writer: Writer, pairs: Pairs) -> float:
    settings = job.recipe.changed({"examples": (WARM_UP + MOST_STEPS) * job.recipe.batch_size})
    collate = training_collate(job, writer)
    trainer = FastTrainer(writer.network.train(), pairs, [], collate, settings, job.seed)
    trainer.set_learning_rate()
    started, seen = 0.0, 0
    with flushing_denormals():
        for step, (size, batch) in enumerate(trainer.batches(), start=1 - WARM_UP):
            trainer.step(batch)
            seen += size
            if step == 0:
                started, seen = now(job.device), 0
            elif any(step >= n and perf_counter() - started > seconds for n, seconds in ENOUGH):
                break
    return (now(job.device) - started) / seen


def _timed(job: Job, work: Callable[[], object]) -> float:
    started = now(job.device)
    work()
    return now(job.device) - started


def now(device: torch.device) -> float:
    """The time, once the device has done all that it was given."""
    if device.type != "cpu":
        torch.accelerator.synchronize(device)
    return perf_counter()
