"""Saving all of training from time to time, so that it can go on as if it had never stopped.

A checkpoint is one safetensors file, so that one rename replaces all of it.

    weights/NAME           every weight and buffer, at full precision
    best/NAME              the same, at the lowest validation loss so far
    optimizer/KEY/NAME     the optimizer's memory of a weight, such as `exp_avg`
    random/RANK/DEVICE     each process's generators

The file's metadata holds `format`, `notes` (JSON: the run, the loop's counters and curve, and any
loss scale) and `checksum`, a CRC-32 of the notes and the tensors.
"""

import json
import signal
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, Final

import safetensors.torch
import torch
from torch import Tensor

from sumbook.errors import UserError
from sumbook.experiments.fast.trainer import FastTrainer
from sumbook.experiments.records.record import Run
from sumbook.experiments.runs import data_parallel
from sumbook.experiments.runs.progress import tell
from sumbook.experiments.runs.signals import held_back
from sumbook.files import require_readable, write_whole
from sumbook.training.state import History, put_back, tensors_of

FORMAT: Final = 1
CHECKPOINT = "checkpoint.safetensors"
NUMBERS_AT_ONCE = 2**21
SAFETENSORS_TYPES = {
    torch.bool: "BOOL",
    torch.uint8: "U8",
    torch.bfloat16: "BF16",
    torch.complex64: "C64",
    **{kind: f"F{8 * kind.itemsize}" for kind in (torch.float16, torch.float32, torch.float64)},
    **{kind: f"I{8 * kind.itemsize}" for kind in (torch.int8, torch.short, torch.int, torch.long)},
}
PERIOD = 30.0  # seconds between checkpoints, at least
WORK_PER_SAVE = 50  # and at least this many times as long as the last took to write,
LONGEST_PERIOD = 300.0  # up to this: on a slow disk, a lost machine should still cost only minutes
# The fields of a `TrainingState`, by their names in the file.
COUNTERS = {name: name for name in ("in_a_row", "best_loss", "loss", "count")}
COUNTERS["setbacks"] = "bad_validations"
WRAPPER = "parallel.module."  # what data-parallel training puts before each tensor's name


class _Saved(Exception):
    """Leaves the loop, once a signal has had its checkpoint."""


class Checkpoints:
    """Keeps one checkpoint of a trainer in `file`.

    Of several processes, all must call each method, and only rank 0 touches the file.
    """

    def __init__(self, file: Path, trainer: FastTrainer):
        self.file, self.state, self.device = file, trainer.state, trainer.device
        self.optimizer, self.scale = trainer.optimizer, trainer.scale
        self.prefix = WRAPPER if isinstance(trainer.model, data_parallel.DataParallelModel) else ""
        self.model = trainer.model.get_submodule(self.prefix.removesuffix("."))

    @contextmanager
    def resumed(self) -> Iterator[None]:
        """Restore the checkpoint if there is one. Within the block, a signal waits for a save."""
        found = data_parallel.is_main_process() and self.file.exists()
        if content := data_parallel.from_main_process(self.file.read_bytes() if found else b""):
            self.restore(*unpack(content, self.file))
            tell(f"Resuming from {self.file}, after {self.state.history.examples:,} examples.")
        del content
        self.due = time.monotonic() + PERIOD
        with held_back(self.on_signal) as self.signals:
            try:
                yield
            except _Saved:
                seen = self.state.history.examples
                tell(f"Saved after {seen:,} examples. The same command goes on from there.")
                raise KeyboardInterrupt from None

    def on_signal(self, number: int) -> None:
        """A second Ctrl-C does not wait. torchrun repeats signals, so under it every one waits."""
        if self.signals.count(signal.SIGINT) > 1 and data_parallel.processes() == 1:
            raise KeyboardInterrupt

    def after_step(self, run: Run, last: bool) -> None:
        stop, due = data_parallel.any_process(bool(self.signals), time.monotonic() >= self.due)
        if stop or due or last:
            self.save(run)
        if stop:
            data_parallel.any_process(True)  # none may leave before rank 0 has written
            raise _Saved

    def save(self, run: Run) -> None:
        state, weights = self.state, tensors_of(self.model)
        state.settle()
        if self.scale:
            self.scale.require_progress()
        started = time.monotonic()
        learnt = [w.detach().abs().max() for w in self.model.parameters() if w.numel()]
        state.require_finite(float(torch.stack(learnt).max()))  # the loss shows it a step later

        tensors = {f"weights/{name}": tensor for name, tensor in weights.items()}
        tensors |= {f"best/{n.removeprefix(self.prefix)}": t for n, t in state.best_weights.items()}
        for name, weight in self.model.named_parameters():
            memory = self.optimizer.state.get(weight, {})
            tensors |= {f"optimizer/{key}/{name}": value for key, value in memory.items()}
        for kind, (get_state, _) in self.generators().items():
            for rank, own in enumerate(data_parallel.from_each(get_state())):
                tensors[f"random/{rank}/{kind}"] = own
        if data_parallel.is_main_process():
            notes = {name: getattr(state, field) for name, field in COUNTERS.items()}
            notes |= {"history": asdict(state.history), "run": run.model_dump(mode="json")}
            if self.scale:
                notes["loss_scale"] = self.scale.state_dict()
            write_whole(self.file.parent, {self.file.name: pack(tensors, notes)})
        now = time.monotonic()
        self.due = now + min(max(PERIOD, WORK_PER_SAVE * (now - started)), LONGEST_PERIOD)

    def restore(self, tensors: dict[str, Tensor], notes: dict[str, Any]) -> None:
        def under(prefix: str) -> dict[str, Tensor]:
            return {n.removeprefix(prefix): t for n, t in tensors.items() if n.startswith(prefix)}

        weights, learnt = under("weights/"), dict(self.model.named_parameters())
        for name, own in tensors_of(self.model).items():
            if weights[name].shape != own.shape if name in weights else name in learnt:
                raise UserError(
                    f"{self.file} does not fit this model at {name}, so the model's code has "
                    "changed. Delete it to start afresh, or use another folder."
                )
        put_back(self.model, weights)

        places = {name: place for place, name in enumerate(learnt)}
        memory: dict[int, dict[str, Tensor]] = {}
        for label, tensor in under("optimizer/").items():
            key, _, name = label.partition("/")
            if name in places:
                memory.setdefault(places[name], {})[key] = tensor
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": memory})

        for kind, (_, set_state) in self.generators().items():  # a new process or device has none
            if (label := f"random/{data_parallel.rank()}/{kind}") in tensors:
                set_state(tensors[label])
        if self.scale and "loss_scale" in notes:  # or it trained in another format until now
            self.scale.load_state_dict(notes["loss_scale"])
        self.state.history = History(**notes["history"])
        self.state.best_weights = {self.prefix + name: t for name, t in under("best/").items()}
        for name, field in COUNTERS.items():
            setattr(self.state, field, notes[name])

    def generators(self) -> dict[str, tuple[Callable[[], Tensor], Callable[[Tensor], None]]]:
        """How to read each one's state, and how to set it."""
        found: dict[str, Any] = {"cpu": (torch.get_rng_state, torch.set_rng_state)}
        if (kind := self.device.type) != "cpu":
            both = getattr(torch, kind).get_rng_state, getattr(torch, kind).set_rng_state
            found[kind] = [partial(function, device=self.device) for function in both]
        return found


def pack(tensors: Mapping[str, Tensor], notes: Mapping[str, Any]) -> Iterator[bytes]:
    """The file, piece by piece. The library's own writer holds up to four copies of it in memory,
    and a checkpoint may take gigabytes."""
    text = json.dumps(notes)
    metadata = {"format": str(FORMAT), "notes": text, "checksum": _checksum(tensors, text)}
    header: dict[str, object] = {"__metadata__": metadata}
    names = sorted(tensors, key=lambda name: -tensors[name].itemsize)  # which keeps each aligned
    end = 0
    for name in names:
        tensor = tensors[name]
        start, end = end, end + tensor.nbytes
        kind = SAFETENSORS_TYPES[tensor.dtype]
        header[name] = {"dtype": kind, "shape": tensor.shape, "data_offsets": [start, end]}
    encoded = json.dumps(header, separators=(",", ":")).encode()
    encoded += b" " * (-len(encoded) % 8)
    yield len(encoded).to_bytes(8, "little") + encoded
    for name in names:
        yield from _pieces(tensors[name])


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
        for piece in _pieces(tensors[name]):
            total = zlib.crc32(piece, total)
    return f"{total:08x}"


def _pieces(tensor: Tensor) -> Iterator[bytes]:
    for piece in tensor.detach().flatten().split(NUMBERS_AT_ONCE):
        yield piece.cpu().contiguous().view(torch.uint8).numpy().tobytes()


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, safetensors.SafetensorError):
        raise damaged(file) from None
