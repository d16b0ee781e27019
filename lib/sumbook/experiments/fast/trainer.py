"""The training loop, with what keeps the processor or the GPU busy.

Nothing here reads a value back from the device, so the host can queue the next step while a GPU
is still working on this one.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

import torch

from sumbook.experiments.allocator import keep_freed_memory
from sumbook.training.loop import Trainer

T = TypeVar("T")


class FastTrainer(Trainer):
    @property
    def device(self) -> torch.device:
        return next(self.model.parameters()).device

    def batches(self) -> Iterator[tuple[int, Any]]:
        keep_freed_memory()
        return prefetched(super().batches(), self.device)

    def losses(self, batch: Any) -> tuple[torch.Tensor, torch.Tensor]:
        with autocast(self.device, self.settings.precision):
            return super().losses(batch)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def autocast(device: torch.device, precision: str) -> AbstractContextManager[object]:
    narrow = precision == "auto" and has_bfloat16(device)
    return torch.autocast(device.type, torch.bfloat16) if narrow else nullcontext()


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
