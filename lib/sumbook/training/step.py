"""One update, and what keeps the processor or the GPU busy between updates.

Nothing here reads a value back from the device, so the host can queue the next step while a GPU
is still working on this one.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import torch
from torch import nn

from sumbook.training.devices import autocast
from sumbook.training.memory import keep_freed_memory
from sumbook.training.settings import TrainingSettings

T = TypeVar("T")


def train_step(
    model: nn.Module, batch: Any, optimizer: torch.optim.Optimizer, settings: TrainingSettings
) -> torch.Tensor:
    """One update. Returns the batch's summed loss and its number of predictions."""
    keep_freed_memory()
    with autocast(next(model.parameters()).device, settings.precision):
        losses, counts = model(batch)
    loss, count = losses.sum(), counts.sum()
    optimizer.zero_grad()
    (loss / (count if settings.loss_per == "token" else len(losses))).backward()
    if settings.clip:
        nn.utils.clip_grad_norm_(model.parameters(), settings.clip)
    optimizer.step()
    return torch.stack([loss.detach(), count])


def prefetched(batches: Iterator[T], device: torch.device) -> Iterator[T]:
    """The same batches. For a GPU, a thread makes each one while the last is in use."""
    if device.type == "cpu":  # where that thread would take a core from the model
        yield from batches
        return
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch
