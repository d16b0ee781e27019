"""The number format of training's matrix products, and the loss scaling that 16 bits need."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from sumbook.errors import DIVERGED, UserError
from sumbook.experiments.fast.agreement import objection
from sumbook.training.loop import Trainer

FIRST_SCALE = 2.0**10
LEAST_SCALE = 2.0**-10  # twenty halvings lower


def matrix_format(device: torch.device, precision: str) -> torch.dtype:
    """`auto` takes a 16-bit format only if the hardware multiplies it: emulation is slower."""
    if objection(Trainer):  # a scaled loss would go round its `update`
        return torch.float32
    if precision == "auto" and device.type == "cuda":
        generation, _ = torch.cuda.get_device_capability(device)
        if generation >= 7:  # tensor cores came with the V100 and T4, and bfloat16 with the A100
            return torch.bfloat16 if generation >= 8 else torch.float16
    if precision == "auto" and device.type == "cpu":
        return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
    return torch.float32


def needs_loss_scaling(device: torch.device, dtype: torch.dtype) -> bool:
    """Small gradients become zero in float16. cuDNN's recurrent layers use that format even when
    the rest is in bfloat16."""
    return dtype == torch.float16 or (dtype == torch.bfloat16 and device.type == "cuda")


def autocast(device: torch.device, dtype: torch.dtype) -> AbstractContextManager[object]:
    return nullcontext() if dtype == torch.float32 else torch.autocast(device.type, dtype)


def without_autocast(x: Tensor) -> AbstractContextManager[object]:
    """Within it, each operation on x's device keeps the format of its inputs."""
    kind = x.device.type
    known = torch.amp.is_autocast_available(kind)
    return torch.autocast(kind, enabled=False) if known else nullcontext()


@contextmanager
def tensor_float(allowed: bool) -> Iterator[None]:
    """Whether a GPU may round 32-bit products to TF32. PyTorch's default is that cuDNN may, and
    that other products may not."""
    cudnn: Any = torch.backends.cudnn
    backends: list[Any] = [torch.backends.cuda.matmul, cudnn.conv, cudnn.rnn]
    before = [backend.fp32_precision for backend in backends]
    try:
        for backend in backends:
            backend.fp32_precision = "tf32" if allowed else "ieee"
        yield
    finally:
        for backend, precision in zip(backends, before):
            backend.fp32_precision = precision


def describe_precision(device: torch.device, precision: str) -> str:
    """For a record."""
    dtype = matrix_format(device, precision)
    if device.type == "cuda" and dtype == torch.bfloat16:
        return "bfloat16, with float16 in cuDNN's recurrent layers and TF32 elsewhere"
    return str(dtype).removeprefix("torch.")


class LossScale:
    """The loss is scaled up, and its gradient down again. A step that overflows is skipped, and
    halves the scale. 2,000 good steps in a row double it."""

    def __init__(self, device: torch.device):
        self.scaler = torch.amp.GradScaler(device.type, init_scale=FIRST_SCALE)
        self.one = torch.ones((), device=device)
        self.skipped = torch.zeros((), device=device)  # counted there, so that no step waits

    def update(
        self, loss: Tensor, model: nn.Module, optimizer: Optimizer, clip: float | None
    ) -> None:
        before = self.scaler.scale(self.one)
        optimizer.zero_grad()
        self.scaler.scale(loss).backward()
        if clip:
            self.scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(model.parameters(), clip)
        self.scaler.step(optimizer)
        self.scaler.update()
        self.skipped += self.scaler.scale(self.one) < before

    def require_progress(self) -> None:
        """A skipped step changes no weight, so a model that always overflows never diverges."""
        if self.scaler.get_scale() < LEAST_SCALE:
            raise UserError(
                "Step after step has overflowed in 16 bits, so the model has stopped learning. Run "
                "again with precision=float32, or with a lower learning_rate: training goes on "
                "from the last good checkpoint, if there is one.",
                DIVERGED,
            )

    def state_dict(self) -> dict[str, float]:
        return self.scaler.state_dict() | {"skipped": int(self.skipped)}

    def load_state_dict(self, stored: dict[str, float]) -> None:
        self.scaler.load_state_dict(stored)
        self.skipped.fill_(stored["skipped"])
