"""The training loop, with what keeps the processor or the GPU busy.

Nothing here reads a value back from the device, so the host can queue the next step while a GPU
is still working on this one. (With a scaled loss, any optimizer but Adam must check for overflow.)
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

import torch
from torch import Tensor

from sumbook.corpora.prepared import Pairs
from sumbook.experiments.allocator import keep_freed_memory
from sumbook.experiments.fast import precision
from sumbook.experiments.fast.batches import RowNumbers
from sumbook.experiments.fast.loss_scale import LossScale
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
    def scale(self) -> LossScale | None:
        needed = precision.needs_loss_scaling(self.device, self.dtype)
        return LossScale(self.device) if needed else None

    @cached_property
    def tables(self) -> TableGradients | None:
        """For one process on a CPU. One small, tied table is too little to gain on."""
        model = self.model
        if self.device.type == "cpu" and isinstance(model, FastSummarizer) and not self.scale:
            small = model.output.table is model.embedding and len(model.output) <= 30_000
            return None if small else TableGradients(model)
        return None

    def batches(self) -> Iterator[tuple[int, Any]]:
        keep_freed_memory()
        model, batches = self.model, super().batches()
        if not isinstance(model, FastSummarizer):
            return prefetched(batches, self.device)
        if isinstance(self.train, Pairs) and not self.train.features:
            rows, seen = RowNumbers(self.train), self.state.history.examples
            batches = training_batches(rows, rows.collate, self.settings, self.seed, seen)
        swaps = getattr(self.settings, "swaps", 0)  # they change a batch as the model takes it
        if self.device.type != "cpu" and not swaps:
            batches = ((size, model.send(batch, training=True)) for size, batch in batches)
        return prefetched(batches, self.device)

    def step(self, batch: Any) -> Tensor:
        if self.tables:
            with self.tables.by_rows():
                return super().step(batch)
        with precision.tensor_float(allowed=self.dtype == torch.bfloat16):
            sums = super().step(batch)
        return sums.where(sums[0].isfinite(), 0) if self.scale else sums  # a skipped step has none

    def losses(self, batch: Any) -> tuple[Tensor, Tensor]:
        with precision.autocast(self.device, self.dtype):
            return super().losses(batch)

    def update(self, loss: Tensor) -> None:
        if self.scale:
            self.scale.update(loss, self.model, self.optimizer, self.settings.clip)
        elif self.tables:
            self.optimizer.zero_grad()
            loss.backward()
            self.tables.finish(self.settings.clip)
            self.optimizer.step()
        else:
            super().update(loss)

    def validate(self) -> None:
        if self.scale:
            self.scale.require_progress()
        super().validate()

    def other_scores(self) -> dict[str, float]:
        return {"skipped_steps": int(self.scale.skipped)} if self.scale else {}


def prefetched(batches: Iterator[T], device: torch.device) -> Iterator[T]:
    """The same batches. For CUDA, a thread makes and sends each one while the last is in use. On a
    CPU it would take a core from the model, and Apple's GPUs crash if two threads use them."""
    if device.type != "cuda":
        yield from batches
        return
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch
