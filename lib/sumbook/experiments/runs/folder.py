"""A run's folder: its name, who may write there, and going on from the checkpoint in it."""

import errno
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from pydantic import ValidationError

from sumbook.errors import UserError
from sumbook.experiments.records.identity import AFTER_TRAINING, PLACE, differences, in_words
from sumbook.experiments.records.record import RECORD, Run, read_record, sha256
from sumbook.experiments.replication.claims import describe
from sumbook.experiments.runs.checkpoints import CHECKPOINT, damaged, read_notes
from sumbook.experiments.runs.model_files import CARD, MODEL, read_card

LOCK = ".lock"
LONGEST_SETTINGS = 80
RESUMABLE_FIELDS = {  # these may change from the checkpoint on, and the record says that they did
    *("learning_rate", "clip", "precision", "batch_size"),
    *("epochs", "examples", "patience", "validate_every"),
}
MAY_CHANGE_MIDWAY = {*RESUMABLE_FIELDS, *AFTER_TRAINING, "test_rows", "processes"}
AFRESH = "Put it back to go on. To start afresh, delete the run or use another folder."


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
    """Refuse a folder that holds another run. An unfinished one goes on, and a smoke run is made
    again by the same command, whatever has become of its code and data."""
    if file := next((path for path in (folder, *folder.parents) if path.is_file()), None):
        raise UserError(f"{file} is a file, so it cannot hold a run. Name a folder.")
    if not (held := occupant(folder)):
        return
    finished = (folder / RECORD).exists()
    if (
        run.scale == "smoke"
        and _request(held) == _request(run)
        and not (folder / CHECKPOINT).exists()
    ):
        return
    found = differences(held, run, () if finished else MAY_CHANGE_MIDWAY)
    found = {name: found[name] for name in PLACE if name in found} or found
    if finished or found or run.trained:
        why = f" It differs from this one: {in_words(found)}." if found else ""
        advice = "Delete it, or use another folder." if finished else AFRESH
        raise UserError(
            f"{folder} already holds {'a finished' if finished else 'an unfinished'} run: "
            f"{held.chapter} {held.variant}, at {held.scale} scale.{why} {advice}"
        )


def _request(run: Run) -> object:
    """What the user asked for. An evaluation's command names its model and its corpus too."""
    return run.model_dump(include={*PLACE, "overrides"}), run.trained and run.command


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


def unfinished(folder: Path) -> Run | None:
    """The run that left a checkpoint in `folder`, as far as it came."""
    if not (file := folder / CHECKPOINT).exists():
        return None
    try:
        notes = read_notes(file)
        return Run.model_validate(notes["run"] | notes["history"])
    except (ValidationError, KeyError, TypeError):
        raise damaged(file) from None


def require_same_data(earlier: Run, now: Run, folder: Path, budget: int) -> None:
    """The checks that must wait until the corpus has been read."""
    if changed := differences(earlier, now, MAY_CHANGE_MIDWAY):
        raise UserError(f"{folder} holds an unfinished run: {in_words(changed)}. {AFRESH}")
    if earlier.vocabulary != now.vocabulary:
        raise UserError(
            f"The checkpoint in {folder} has another vocabulary than this release builds. Go on "
            "with the release that saved it, or delete that folder to start afresh."
        )
    validated = bool(earlier.curve) and earlier.curve[-1].examples == earlier.examples
    if budget < earlier.examples + (not validated):
        raise UserError(
            f"{folder} holds an unfinished run that has seen {earlier.examples:,} examples, so "
            f"`examples` or `epochs` must allow more than that, not {budget:,}. {AFRESH}"
        )


def resume_history(earlier: Run, now: Run) -> list[dict[str, Any]]:
    """List what changed at each resume, for `notes.resumed`: settings, code or hardware."""
    entry: dict[str, Any] = {}
    if changed := {n: p for n, p in differences(earlier, now).items() if n in RESUMABLE_FIELDS}:
        entry["changed"] = changed
    if (processes := earlier.notes.get("processes", 1)) != now.notes.get("processes", 1):
        entry["processes"] = processes
    for name in ("commit", "uncommitted", "versions", "hardware"):
        if (value := getattr(earlier.provenance, name)) != getattr(now.provenance, name):
            entry[name] = value
    before = earlier.notes.get("resumed", [])
    return [*before, {"until": earlier.examples, **entry}] if entry else before
