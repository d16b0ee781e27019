"""A checkpoint on disk. It is one safetensors file, so that one rename replaces all of it.

    weights/NAME           every weight and buffer, at full precision
    best/NAME              the same, at the lowest validation loss so far
    optimizer/KEY/NAME     the optimizer's memory of a weight, such as `exp_avg`
    random/RANK/DEVICE     each process's generators

The file's metadata holds `format`, `notes` (JSON: the run, and the loop's counters and curve) and
`checksum`, a CRC-32 of the notes and the tensors.
"""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

import safetensors.torch
import torch
from torch import Tensor

from sumbook.errors import UserError
from sumbook.files import require_readable

FORMAT: Final = 1
CHECKPOINT = "checkpoint.safetensors"


def pack(tensors: Mapping[str, Tensor], notes: Mapping[str, Any]) -> bytes:
    on_cpu = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    text = json.dumps(notes)
    metadata = {"format": str(FORMAT), "notes": text, "checksum": _checksum(on_cpu, text)}
    return safetensors.torch.save(on_cpu, metadata)


def unpack(content: bytes, file: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and notes in `content`, which was read from `file`."""
    with _reading(file):
        header = content[8 : 8 + int.from_bytes(content[:8], "little")]
        metadata = json.loads(header)["__metadata__"]
        notes, tensors = _notes(metadata, file), safetensors.torch.load(content)
        if _checksum(tensors, metadata["notes"]) != metadata["checksum"]:
            raise ValueError
    return tensors, notes


def read_notes(file: Path) -> dict[str, Any]:
    """The notes alone, which is quick whatever the model's size."""
    with _reading(file), safetensors.safe_open(file, "pt") as opened:
        return _notes(opened.metadata(), file)


def damaged(file: Path) -> UserError:
    return UserError(f"{file} is damaged, or is not a checkpoint. Delete it to start afresh.")


def _notes(metadata: Mapping[str, str], file: Path) -> dict[str, Any]:
    require_readable(file, int(metadata["format"]), FORMAT)
    return dict(json.loads(metadata["notes"]))


def _checksum(tensors: Mapping[str, Tensor], notes: str) -> str:
    total = zlib.crc32(notes.encode())
    for name in sorted(tensors):
        total = zlib.crc32(name.encode(), total)
        total = zlib.crc32(tensors[name].flatten().view(torch.uint8).numpy().data, total)
    return f"{total:08x}"


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, safetensors.SafetensorError):
        raise damaged(file) from None
