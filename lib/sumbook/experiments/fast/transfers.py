"""From the host to the device.

A GPU works through a queue. Copying to it from pinned memory joins the queue, but reading any
value back, even a size, makes the host wait until the queue is empty. So whatever decides a shape
is worked out on the host, and then sent.
"""

from typing import NamedTuple, cast

import torch
from torch import Tensor

from sumbook.nn.batch import Source


def to_device(x: Tensor, device: torch.device | str) -> Tensor:
    if x.is_cpu and torch.device(device).type == "cuda":
        return x.contiguous().pin_memory().to(device, non_blocking=True)
    return x.to(device)


class SentSource(NamedTuple):
    """A `Source` on the device, with the host's copy."""

    words: Tensor
    mask: Tensor
    sentence: Tensor
    features: Tensor
    host: Source


def source_to_device(source: Source, device: torch.device) -> Source:
    words, mask, sentence, features = (to_device(x, device) for x in source)
    return cast(Source, SentSource(words, mask, sentence, features, source))


def on_host(source: Source) -> Source:
    """Where an encoder can read a length without waiting for the device."""
    return getattr(source, "host", source)
