"""The one training loop.

It needs two things of a model: calling it on a batch returns each row's summed loss and its
number of predictions, and `eval()` turns off whatever belongs to training alone. To train
in several processes, it is handed a model wrapped in `distributed.SharedOut`.
"""

import copy
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import nn

from sumbook.corpora.batching import in_length_order, lengths_of, shuffled
from sumbook.errors import UserError
from sumbook.training.optimizers import learning_rate, make_optimizer
from sumbook.training.progress import progress_bar
from sumbook.training.settings import TrainingSettings
from sumbook.training.step import prefetched, train_step

Collate = Callable[[list[Any]], Any]  # examples, each with a len(), to a batch on the device


@dataclass
class History:
    curve: list[dict[str, float]] = field(default_factory=list)  # one point a validation
    examples: int = 0
    train_seconds: float = 0.0
    stopped_early: bool = False


def fit(
    model: nn.Module,
    train: Sequence[Any],
    valid: Sequence[Any],
    collate: Collate,
    settings: TrainingSettings,
    seed: int,
    *,
    label: str = "training",
    monitor: Callable[[], Mapping[str, float]] = dict,
    on_best: Callable[[History], None] = lambda history: None,
) -> History:
    """Train `model`, and leave it with the weights that had the lowest validation loss.

    `monitor` adds figures to each point of the curve; `on_best` is told of each new best.
    """
    budget = settings.examples or settings.epochs * len(train)
    interval = settings.validate_every or len(train)
    device = next(model.parameters()).device
    batches = prefetched(training_batches(train, collate, settings, seed, budget), device)
    optimizer = make_optimizer(model.parameters(), settings)
    history, started = History(), time.perf_counter()
    best_loss, best_weights = math.inf, model.state_dict()
    seen = setbacks = in_a_row = 0

    with progress_bar(label, budget, " examples") as bar:
        while seen < budget and not history.stopped_early:
            model.train()
            pause, sums = min((seen // interval + 1) * interval, budget), []
            while seen < pause:
                (size, batch), epochs = next(batches), seen // len(train)
                for group in optimizer.param_groups:
                    group["lr"] = learning_rate(settings, seen / budget, epochs, setbacks)
                sums.append(train_step(model, batch, optimizer, settings))
                seen += size
                bar.update(size)
                if settings.embedding_norm and seen // len(train) > epochs:
                    cap_embeddings(model, settings.embedding_norm)

            train_loss = mean_loss(torch.stack(sums).cpu().numpy())
            valid_loss = mean_loss(row_losses(model, valid, collate, settings.batch_size))
            if not math.isfinite(train_loss + valid_loss):
                raise UserError(
                    f"The loss is no longer finite after {seen:,} examples. Set a lower "
                    "learning_rate, or set clip."
                )
            point = {"train_loss": train_loss, "valid_loss": valid_loss, **monitor()}
            history.examples, history.train_seconds = seen, time.perf_counter() - started
            history.curve.append({"examples": seen, "seconds": history.train_seconds, **point})
            bar.set_postfix(point)

            if valid_loss < best_loss:
                best_loss, best_weights, in_a_row = valid_loss, copy.deepcopy(model.state_dict()), 0
                on_best(history)
            else:
                setbacks, in_a_row = setbacks + 1, in_a_row + 1
                history.stopped_early = in_a_row == settings.patience and seen < budget

    model.load_state_dict(best_weights)
    return history


def training_batches(
    train: Sequence[Any], collate: Collate, settings: TrainingSettings, seed: int, budget: int
) -> Iterator[tuple[int, Any]]:
    """Each batch with its number of rows, until the budget is spent."""
    order = shuffled(lengths_of(train), settings.batch_size, settings.bucket_batches, seed)
    while budget > 0:
        rows = next(order)[:budget]
        budget -= len(rows)
        yield len(rows), collate([train[i] for i in rows])


@torch.no_grad()
def row_losses(
    model: nn.Module, examples: Sequence[Any], collate: Collate, batch_size: int
) -> np.ndarray:
    """[N, 2]: each example's summed loss and number of predictions, in the order given."""
    model.eval()
    table = np.zeros((len(examples), 2), dtype=np.float32)
    for rows in in_length_order([len(e) for e in examples], batch_size):
        table[rows] = torch.stack(model(collate([examples[i] for i in rows])), dim=1).cpu().numpy()
    return table


def mean_loss(table: np.ndarray) -> float:
    loss, count = table.sum(axis=0, dtype=np.float64)
    return float(loss / count)


@torch.no_grad()
def cap_embeddings(model: nn.Module, norm: float) -> None:
    """An output layer's own table is a weight matrix, not an embedding, and is left alone."""
    for name, module in model.named_modules():
        if isinstance(module, nn.Embedding) and "output" not in name.split("."):
            module.weight.renorm_(p=2, dim=0, maxnorm=norm)
