"""From a paper's `build` to the network that is trained."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from sumbook.experiments import small_data
from sumbook.experiments.fast import left_plain, tuned
from sumbook.experiments.fast.encoders import FastConvNet
from sumbook.experiments.fast.summarizer import FastSummarizer
from sumbook.nn.summarizer import Summarizer
from sumbook.text.vocabulary import Vocabulary

Build = Callable[[Any, Vocabulary], nn.Module]


def make_network(build: Build, recipe: Any, vocabulary: Vocabulary) -> nn.Module:
    """The plain model, with any changes for little data, in its tuned form."""
    network = build(recipe, vocabulary)
    if isinstance(network, Summarizer):
        small_data.apply_changes(network, recipe)
    return tuned(network)


def batch_device(network: nn.Module, device: torch.device) -> torch.device:
    """Where training batches should be made. A tuned network fetches its own from the host."""
    return torch.device("cpu") if isinstance(network, FastSummarizer | FastConvNet) else device


def departures(network: nn.Module, recipe: Any) -> list[str]:
    """How this network trains otherwise than its recipe suggests: for the user, and the record."""
    plain = left_plain(network).items()
    found = [
        f"For {name}, the plain code runs, and not its faster twin: {why}." for name, why in plain
    ]
    if isinstance(network, Summarizer) and network.extra_loss_has_own_logits and recipe.shortlist:
        found.append(
            "The extra loss scores every word, so there is no shortlist. To keep it, use the "
            "logits in the loss's fourth argument."
        )
    return found
