"""Choosing where to compute."""

import re

import torch

from sumbook.errors import UserError, unknown


def pick_device(name: str) -> torch.device:
    """`auto` takes a CUDA GPU if there is one. A device asked for by name is never swapped."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|mps|cuda(:\d+)?", name):
        raise unknown("device", name, ["auto", "cpu", "cuda", "mps"])
    device = torch.device(name)
    found = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": torch.mps.device_count()}
    if (device.index or 0) >= found[device.type]:
        raise UserError(
            f"The device {name!r} was asked for, but PyTorch {torch.__version__} finds no such "
            "GPU here. Use the device 'cpu' or 'auto', or a machine with a GPU."
        )
    return device
