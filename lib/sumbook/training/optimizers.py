"""Optimizers and learning-rate schedules."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import nn

from sumbook.training.settings import TrainingSettings

WARM_UP = 0.03  # share of the budget


def make_optimizer(
    parameters: Iterable[nn.Parameter], settings: TrainingSettings
) -> torch.optim.Optimizer:
    common: dict[str, Any] = {"lr": settings.learning_rate, "weight_decay": settings.weight_decay}
    match settings.optimizer:
        case "adam":
            return torch.optim.AdamW(parameters, betas=(0.9, 0.98), fused=True, **common)
        case "sgd":
            return torch.optim.SGD(parameters, momentum=settings.momentum, **common)
        case "adadelta":
            return torch.optim.Adadelta(parameters, rho=0.95, **common)
        case "rmsprop":
            return torch.optim.RMSprop(parameters, alpha=0.9, momentum=settings.momentum, **common)
        case "adagrad":
            return torch.optim.Adagrad(parameters, **common)


def learning_rate(
    settings: TrainingSettings, progress: float, epochs: int, bad_validations: int
) -> float:
    """The rate when `progress` of the budget and `epochs` whole epochs are done, and so many
    validations have brought no gain."""
    factor = {
        "constant": 1.0,
        "linear": min(0.1 + progress / WARM_UP, 1 - progress),
        "plateau": 0.5**bad_validations,
        "halving": 0.5 ** max(epochs - settings.halve_after + 1, 0),
    }
    return settings.learning_rate * factor[settings.schedule]
