"""Training a job's network, whatever its kind: a summarizer, a classifier or T5."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from typing import Any

import torch
from torch import nn

from sumbook.experiments.fast.precision import describe_precision
from sumbook.experiments.fast.trainer import FastTrainer
from sumbook.experiments.records.record import RECORD, Run
from sumbook.experiments.runs import data_parallel
from sumbook.experiments.runs.checkpoints import CHECKPOINT, Checkpoints
from sumbook.experiments.runs.folder import require_same_data
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.networks import departures
from sumbook.experiments.runs.progress import terminal, usual_followers
from sumbook.training.loop import Collate, budget_of


class RunTrainer(FastTrainer):
    """The loop as a run uses it: it shows its progress, keeps a checkpoint, and goes on from one.
    Of several processes, each has one, and rank 0 alone shows, measures and saves."""

    def __init__(
        self,
        job: Job,
        run: Run,
        network: nn.Module,
        train: Sequence[Any],
        valid: Sequence[Any],
        collate: Collate,
    ):
        if lines := departures(network, job.recipe):
            run = run.model_copy(update={"notes": run.notes | {"departures": lines}})
            print(*lines, sep="\n", file=terminal())
        self.job, self.run, self.network = job, run, network
        self.leads = data_parallel.is_main_process()
        if job.earlier:
            require_same_data(job.earlier, run, job.folder, budget_of(job.recipe, train))
        elif job.start:
            job.start.load_into(network)
        model = network.to(job.device)
        if job.processes > 1:
            data_parallel.require_same(run)
            model = data_parallel.DataParallelModel(network, collate, job.seed)
            collate = model.collate
        super().__init__(model, train, valid, collate, job.recipe, job.seed)
        self.checkpoints = Checkpoints(job.folder / CHECKPOINT, self)

    def complete(self) -> Run:
        """Train to the end, and save the best model. Returns the run, with its curve."""
        job, followers = self.job, []
        if self.leads:
            followers = [*usual_followers(job.folder), *job.followers]
            (job.folder / RECORD).unlink(missing_ok=True)
        with self.checkpoints.resumed(), ExitStack() as stack:
            about = f"{self.run.variant}, seed {job.seed}", self.budget, self.state.history
            self.followers = [stack.enter_context(follower(*about)) for follower in followers]
            with flushing_denormals():
                self.fit()
        if not self.leads:
            raise data_parallel.WorkerFinished
        self.save_model(run := self.so_far())
        return run

    def so_far(self) -> Run:
        precision = describe_precision(self.job.device, self.job.recipe.precision)
        found = asdict(self.state.history) | {
            "parameters": sum(weight.numel() for weight in self.network.parameters()),
            "notes": self.run.notes | {"precision": precision},
        }
        return Run.model_validate(dict(self.run) | found)

    def other_scores(self) -> dict[str, float]:
        return super().other_scores() | (self.curve_figures() if self.leads else {})

    def after_step(self, validated: bool) -> None:
        """The last step is kept too, so that a run which dies while scoring trains no more."""
        state = self.state
        if validated and self.leads and not state.in_a_row:
            self.save_model(self.so_far())
        for follower in self.followers:
            follower(validated)
        spent = state.history.examples == self.budget
        last = spent or state.out_of_patience(self.settings.patience)
        self.checkpoints.after_step(self.run.model_copy(update={"seconds": self.job.seconds}), last)

    def curve_figures(self) -> dict[str, float]:
        """What this kind of model adds to each point of the curve."""
        return {}

    def save_model(self, run: Run) -> None:
        """Called whenever the network is the best so far, and at the end."""


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """Treat denormal numbers as zero. Adam's moments for a rare word decay into that range, in
    which a CPU is many times slower. PyTorch cannot report the setting, so a division finds it."""
    was_on = sys.float_info.min / 2 == 0
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_on)
