"""From the host to the device.

A GPU works through a queue. Copying to it from pinned memory joins the queue, but reading any
value back, even a size, makes the host wait until the queue is empty. So whatever decides a shape
is worked out on the host, and then sent.
"""

import torch
from torch import Tensor


def send(x: Tensor, device: torch.device | str) -> Tensor:
    if x.is_cpu and torch.device(device).type == "cuda":
        return x.contiguous().pin_memory().to(device, non_blocking=True)
    return x.to(device)
