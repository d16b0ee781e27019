"""The one training loop.

It needs two things of a model: calling it on a batch returns each row's summed loss and its
number of predictions, and `eval()` turns off whatever belongs to training alone.
"""

import time
from collections.abc import Callable, Iterator, Sequence, Sized
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sumbook.training.batching import in_length_order, lengths_of, shuffled
from sumbook.training.optimizers import learning_rate, make_optimizer
from sumbook.training.settings import TrainingSettings
from sumbook.training.state import History, TrainingState, put_back

Collate = Callable[[list[Any]], Any]  # from examples, each with a len(), to a batch


class Trainer:
    def __init__(
        self,
        model: nn.Module,
        train: Sequence[Any],
        valid: Sequence[Any],
        collate: Collate,
        settings: TrainingSettings,
        seed: int,
    ):
        self.model, self.train, self.valid, self.collate = model, train, valid, collate
        self.settings, self.seed, self.budget = settings, seed, budget_of(settings, train)
        self.optimizer = make_optimizer(model.parameters(), settings)
        self.state = TrainingState()

    def fit(self) -> History:
        """Train the model, and leave it with the weights that had the lowest validation loss."""
        history, epoch = self.state.history, len(self.train)
        interval = self.settings.validate_every or epoch
        self.started = time.perf_counter() - history.train_seconds
        self.model.train()

        for size, batch in self.batches():
            if self.state.out_of_patience(self.settings.patience):
                break
            self.set_learning_rate()
            self.state.pending.append(self.step(batch))

            before, seen = history.examples, history.examples + size
            history.examples, history.train_seconds = seen, time.perf_counter() - self.started
            if self.settings.embedding_norm and seen // epoch > before // epoch:
                cap_embeddings(self.model, self.settings.embedding_norm)
            if validated := seen // interval > before // interval or seen == self.budget:
                self.validate()
            self.after_step(validated)

        history.stopped_early = history.examples < self.budget
        put_back(self.model, self.state.best_weights)
        return history

    def batches(self) -> Iterator[tuple[int, Any]]:
        seen = self.state.history.examples
        return training_batches(self.train, self.collate, self.settings, self.seed, seen)

    def set_learning_rate(self) -> None:
        seen, bad = self.state.history.examples, self.state.bad_validations
        rate = learning_rate(self.settings, seen / self.budget, seen // len(self.train), bad)
        for group in self.optimizer.param_groups:
            group["lr"] = rate

    def step(self, batch: Any) -> Tensor:
        """One update. Returns the batch's summed loss and its number of predictions."""
        losses, counts = self.losses(batch)  # each [B]
        loss, count = losses.sum(), counts.sum()
        self.update(loss / (count if self.settings.loss_per == "token" else len(losses)))
        return torch.stack([loss.detach(), count])

    def losses(self, batch: Any) -> tuple[Tensor, Tensor]:
        return self.model(batch)

    def update(self, loss: Tensor) -> None:
        self.optimizer.zero_grad()
        loss.backward()
        if self.settings.clip:
            nn.utils.clip_grad_norm_(self.model.parameters(), self.settings.clip)
        self.optimizer.step()

    def validate(self) -> None:
        """Add a point to the curve, and keep the weights if it is the best so far."""
        loss = mean_loss(row_losses(self.model, self.valid, self.collate, self.settings.batch_size))
        point = {"train_loss": self.state.train_loss(), "valid_loss": loss}
        self.state.judge(loss, self.model)
        point |= self.other_scores()
        history = self.state.history
        history.train_seconds = seconds = time.perf_counter() - self.started
        history.curve.append({"examples": history.examples, "seconds": seconds, **point})
        self.model.train()

    def other_scores(self) -> dict[str, float]:
        """A subclass may add to each point of the curve."""
        return {}

    def after_step(self, validated: bool) -> None:
        """A subclass may show progress, or save."""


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
