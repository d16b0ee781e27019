"""Training a job's network, whatever its kind: a summarizer, a classifier or T5."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from torch import nn

from sumbook.experiments.fast.precision import describe_precision
from sumbook.experiments.records.record import RECORD, Run
from sumbook.experiments.runs import data_parallel, resuming
from sumbook.experiments.runs.checkpoint_file import CHECKPOINT
from sumbook.experiments.runs.checkpoints import Checkpoints
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.tensorboard import tensorboard_followers
from sumbook.experiments.runs.training import fit
from sumbook.training.loop import Collate, budget_of
from sumbook.training.state import History


def train_network(
    job: Job,
    network: nn.Module,
    train: Sequence[Any],
    valid: Sequence[Any],
    collate: Collate,
    run: Run,
    *,
    save: Callable[[Run], None] = lambda run: None,
    monitor: Callable[[], Mapping[str, float]] = dict,
) -> Run:
    """Train from the start, or from the job's checkpoint. Returns `run`, with its training curve.

    `save` is called whenever the network is the best so far, and at the end. `monitor` adds
    figures to each point of the curve.
    """
    if job.earlier:
        resuming.require_same_data(job.earlier, run, job.folder, budget_of(job.recipe, train))
    elif job.start:
        job.start.load_into(network)
    parameters = sum(parameter.numel() for parameter in network.parameters())
    notes = run.notes | {"precision": describe_precision(job.device, job.recipe.precision)}

    def keep(history: History) -> Run:
        found = asdict(history) | {"parameters": parameters, "notes": notes}
        trained = Run.model_validate(dict(run) | found)
        save(trained)
        return trained

    def so_far() -> dict[str, Any]:
        return run.model_dump(mode="json") | {"seconds": job.seconds}

    checkpoints = Checkpoints(job.folder / CHECKPOINT, so_far)
    model = network.to(job.device)
    if job.processes > 1:
        data_parallel.require_same(run)
        model = data_parallel.DataParallelModel(network, collate, job.seed)
        collate = model.collate
        if not data_parallel.is_main_process():  # it trains, and leaves the rest to rank 0
            fit(model, train, valid, collate, job.recipe, job.seed, checkpoints=checkpoints)
            raise data_parallel.WorkerFinished

    (job.folder / RECORD).unlink(missing_ok=True)
    history = fit(
        model,
        train,
        valid,
        collate,
        job.recipe,
        job.seed,
        label=f"{run.variant}, seed {job.seed}",
        monitor=monitor,
        on_best=keep,
        followers=[*job.followers, *tensorboard_followers(job.folder)],
        checkpoints=checkpoints,
    )
    return keep(history)
