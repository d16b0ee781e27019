"""The one training loop.

It needs two things of a model: calling it on a batch returns each row's summed loss and its
number of predictions, and `eval()` turns off whatever belongs to training alone. To train
in several processes, it is handed a model wrapped in `distributed.SharedOut`.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from typing import Any

import numpy as np
import torch
from torch import nn

from sumbook.corpora.batching import in_length_order, lengths_of, shuffled
from sumbook.training.checkpoints import NoCheckpoints
from sumbook.training.optimizers import learning_rate, make_optimizer
from sumbook.training.progress import progress_bar
from sumbook.training.settings import TrainingSettings
from sumbook.training.state import History, put_back
from sumbook.training.step import prefetched, train_step

Collate = Callable[[list[Any]], Any]  # examples, each with a len(), to a batch on the device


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
    checkpoints: NoCheckpoints | None = None,
) -> History:
    """Train `model`, and leave it with the weights that had the lowest validation loss.

    `monitor` adds figures to each point of the curve; `on_best` is told of each new best. With
    `checkpoints`, training is saved as it goes, and starts from where it last stopped.
    """
    budget, interval = budget_of(settings, train), settings.validate_every or len(train)
    optimizer = make_optimizer(model.parameters(), settings)
    checkpoints = checkpoints or NoCheckpoints()

    with checkpoints.resume(model, optimizer) as state:
        history, seen = state.history, state.history.examples
        started = time.perf_counter() - history.train_seconds
        batches = training_batches(train, collate, settings, seed, seen)
        model.train()

        with progress_bar(label, budget, " examples", initial=seen) as bar:
            for size, batch in prefetched(batches, next(model.parameters()).device):
                if state.out_of_patience(settings.patience):
                    break
                rate = learning_rate(settings, seen / budget, seen // len(train), state.setbacks)
                for group in optimizer.param_groups:
                    group["lr"] = rate
                state.pending.append(train_step(model, batch, optimizer, settings))

                before, seen = seen, seen + size
                history.examples, history.train_seconds = seen, time.perf_counter() - started
                bar.update(size)
                if settings.embedding_norm and seen // len(train) > before // len(train):
                    cap_embeddings(model, settings.embedding_norm)

                if validate := seen // interval > before // interval or seen == budget:
                    loss = mean_loss(row_losses(model, valid, collate, settings.batch_size))
                    point = {"train_loss": state.train_loss(), "valid_loss": loss}
                    best = state.judge(loss, model)
                    point |= monitor()
                    history.train_seconds = seconds = time.perf_counter() - started
                    history.curve.append({"examples": seen, "seconds": seconds, **point})
                    bar.set_postfix(point)
                    if best:
                        on_best(history)
                    model.train()
                checkpoints.after_step(validate)

    history.stopped_early = seen < budget
    put_back(model, state.best_weights)
    return history


def budget_of(settings: TrainingSettings, train: Sized) -> int:
    return settings.examples or settings.epochs * len(train)


def training_batches(
    train: Sequence[Any], collate: Collate, settings: TrainingSettings, seed: int, seen: int = 0
) -> Iterator[tuple[int, Any]]:
    """Each batch with its number of rows, from the first `seen` examples to the budget's end.

    The order depends on the seed alone, so the number seen is all that marks a place in it.
    """
    order = shuffled(lengths_of(train), settings.batch_size, settings.bucket_batches, seed)
    place, budget = 0, budget_of(settings, train)
    while max(place, seen) < budget:
        whole = next(order)
        if rows := whole[max(seen - place, 0) : budget - place]:
            yield len(rows), collate([train[i] for i in rows])
        place += len(whole)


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
