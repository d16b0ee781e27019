"""The training loop as a run uses it: with progress, checkpoints, and a model saved as it goes."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from sumbook.experiments.fast.trainer import FastTrainer
from sumbook.experiments.runs.checkpoints import NoCheckpoints
from sumbook.experiments.runs.progress import progress_bar
from sumbook.training.loop import Collate
from sumbook.training.settings import TrainingSettings
from sumbook.training.state import History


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
    on_best: Callable[[History], object] = lambda history: None,
    checkpoints: NoCheckpoints | None = None,
) -> History:
    """`monitor` adds figures to each point of the curve, and `on_best` is told of each new best.
    With `checkpoints`, training is saved as it goes, and starts from where it last stopped."""
    saving = checkpoints or NoCheckpoints()

    class Watched(FastTrainer):
        def other_scores(self) -> dict[str, float]:
            return dict(monitor())

        def after_step(self, validated: bool) -> None:
            history = self.state.history
            bar.update(history.examples - bar.n)
            if validated:
                point = history.curve[-1]
                bar.set_postfix(
                    {k: v for k, v in point.items() if k not in ("examples", "seconds")}
                )
                if not self.state.in_a_row:
                    on_best(history)
            saving.after_step(validated)

    trainer = Watched(model, train, valid, collate, settings, seed)
    with saving.resume(model, trainer.optimizer) as trainer.state:
        seen = trainer.state.history.examples
        bar = progress_bar(label, trainer.budget, " examples", initial=seen)
        with bar, flushing_denormals():
            return trainer.fit()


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
