"""From a paper's `build` to the network that is trained."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from sumbook.experiments import small_data
from sumbook.experiments.fast import FastConvNet, FastSummarizer, tuned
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
