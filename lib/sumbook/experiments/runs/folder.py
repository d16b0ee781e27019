"""A run's folder: its name, who may write there, and what to say when the machine gives out."""

import errno
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from sumbook.errors import UserError
from sumbook.experiments.records.record import RECORD, Run, read_record, sha256
from sumbook.experiments.replication.claims import describe
from sumbook.experiments.runs.checkpoint_file import CHECKPOINT
from sumbook.experiments.runs.model_files import CARD, MODEL, read_card
from sumbook.experiments.runs.resuming import code_changed, unfinished

LOCK = ".lock"
LONGEST_SETTINGS = 80


def in_a_path(variant: str) -> str:
    """Some file systems take no colon."""
    return variant.replace(":", ".")


def folder_name(
    scale: str, corpus: str, variant: str, seed: int, overrides: Mapping[str, object]
) -> str:
    """What a chapter calls a run's folder: SCALE-CORPUS-VARIANT-seedN[+SETTING=VALUE...]. Settings
    that would make too long a name are replaced by their hash."""
    settings = describe("", dict(overrides)).replace(", ", "+")
    if len(settings) > LONGEST_SETTINGS or not re.fullmatch(r"[\w+=.@-]*", settings):
        settings = f"+{sha256(settings.encode()):.8}"
    return f"{scale}-{corpus}-{in_a_path(variant)}-seed{seed}{settings}"


def occupant(folder: Path) -> Run | None:
    """The run whose record, checkpoint or model is in `folder`."""
    if (folder / RECORD).exists():
        return read_record(folder).run
    if (folder / CHECKPOINT).exists():
        return unfinished(folder)
    cards = (place for place in (folder / MODEL, folder) if (place / CARD).exists())
    return next((read_card(place).run for place in cards), None)


def require_free(folder: Path, run: Run) -> None:
    """A finished run is overwritten only if it is a smoke run, and only by another of the same
    chapter and variant. An evaluation never takes a training run's place, nor the other way round.

    Whether a training run may go on from a checkpoint is for `resuming` to say.
    """
    if file := next((path for path in (folder, *folder.parents) if path.is_file()), None):
        raise UserError(f"{file} is a file, so it cannot hold a run. Name a folder.")
    finished = (folder / RECORD).exists()
    if not finished and not run.trained and (folder / CHECKPOINT).exists():
        return
    if not (held := occupant(folder)):
        return
    same = {"chapter", "variant", "scale", *(() if run.scale == "smoke" else ("corpus", "seed"))}
    alike = held.model_dump(include=same) == run.model_dump(include=same)
    if alike and bool(held.trained) == bool(run.trained) and (run.scale == "smoke" or not finished):
        return
    edited = " Its code has changed since." if alike and code_changed(held, run) else ""
    raise UserError(
        f"{folder} already holds {'a finished' if finished else 'an unfinished'} run: "
        f"{held.chapter} {held.variant}, at {held.scale} scale.{edited} Delete it, or use another "
        "folder."
    )


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keep other runs out. The lock is the operating system's, so it ends when the process does."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(
            f"Another run is using {folder}. Wait for it to end, or use another folder."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / LOCK).unlink()
        lock.release()
        with suppress(OSError):  # a run that wrote nothing leaves no empty folder
            for path in made:
                path.rmdir()


@contextmanager
def with_advice(folder: Path) -> Iterator[None]:
    """Turn a full disk or a full GPU into a message."""

    def kept() -> str:
        return " It goes on from its last checkpoint." if (folder / CHECKPOINT).exists() else ""

    try:
        yield
    except torch.cuda.OutOfMemoryError:
        raise UserError(
            "The GPU ran out of memory. Run again with a smaller batch_size (or beam, if training "
            f"had ended), with more processes, or on a GPU that has more free.{kept()}"
        ) from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise UserError(
            f"The disk has no room for {error.filename or folder} ({error.strerror}). Free some "
            f"space, or move the run's folder and name the new place, and run again.{kept()}"
        ) from None
