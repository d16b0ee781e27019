"""The training loop, with what keeps the processor or the GPU busy.

Nothing here reads a value back from the device, so the host can queue the next step while a GPU
is still working on this one. (With a scaled loss, any optimizer but Adam must check for overflow.)
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from sumbook.corpora.prepared import Pairs
from sumbook.experiments.allocator import keep_freed_memory
from sumbook.experiments.fast import precision
from sumbook.experiments.fast.batches import RowNumbers
from sumbook.experiments.fast.summarizer import FastSummarizer
from sumbook.experiments.fast.table_gradients import TableGradients
from sumbook.training.loop import Trainer, training_batches

T = TypeVar("T")


class FastTrainer(Trainer):
    @cached_property
    def device(self) -> torch.device:
        return next(self.model.parameters()).device

    @cached_property
    def dtype(self) -> torch.dtype:
        return precision.matrix_format(self.device, self.settings.precision)

    @cached_property
    def scaler(self) -> torch.amp.GradScaler:
        return torch.amp.GradScaler(self.device.type, init_scale=2.0**10)

    @cached_property
    def tables(self) -> TableGradients | None:
        """For one process on a CPU. One tied table is too little to gain on."""
        model, scaled = self.model, precision.needs_loss_scaling(self.device, self.dtype)
        if self.device.type == "cpu" and isinstance(model, FastSummarizer) and not scaled:
            return None if model.output.table is model.embedding else TableGradients(model)
        return None

    def batches(self) -> Iterator[tuple[int, Any]]:
        keep_freed_memory()
        model, batches = self.model, super().batches()
        if not isinstance(model, FastSummarizer):
            return prefetched(batches, self.device)
        if isinstance(self.train, Pairs) and not self.train.features:
            rows, seen = RowNumbers(self.train), self.state.history.examples
            batches = training_batches(rows, rows.collate, self.settings, self.seed, seen)
        if self.device.type != "cpu":
            batches = ((size, model.send(batch, training=True)) for size, batch in batches)
        return prefetched(batches, self.device)

    def step(self, batch: Any) -> Tensor:
        if self.tables:
            with self.tables.by_rows():
                return super().step(batch)
        with precision.tensor_float(allowed=self.dtype == torch.bfloat16):
            return super().step(batch)

    def losses(self, batch: Any) -> tuple[Tensor, Tensor]:
        with precision.autocast(self.device, self.dtype):
            return super().losses(batch)

    def update(self, loss: Tensor) -> None:
        if precision.needs_loss_scaling(self.device, self.dtype):
            self.scaled_update(loss)
        elif self.tables:
            self.optimizer.zero_grad()
            loss.backward()
            self.tables.finish(self.settings.clip)
            self.optimizer.step()
        else:
            super().update(loss)

    def scaled_update(self, loss: Tensor) -> None:
        """The loss is scaled up, and its gradient down again. A step that overflows is skipped."""
        self.optimizer.zero_grad()
        self.scaler.scale(loss).backward()
        if self.settings.clip:
            self.scaler.unscale_(self.optimizer)
            nn.utils.clip_grad_norm_(self.model.parameters(), self.settings.clip)
        self.scaler.step(self.optimizer)
        self.scaler.update()


def prefetched(batches: Iterator[T], device: torch.device) -> Iterator[T]:
    """The same batches. For a GPU, a thread makes and sends each one while the last is in use."""
    if device.type == "cpu":  # where that thread would take a core from the model
        yield from batches
        return
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch
