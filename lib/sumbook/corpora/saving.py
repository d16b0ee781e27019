"""Adding a corpus. It is built aside and renamed into place, so a failure leaves nothing."""

import contextlib
import gzip
import hashlib
import io
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from sumbook.corpora.identity import KNOWN, MANIFEST, Content, Manifest, remember
from sumbook.corpora.rows import SPLITS, Row, Task, canonical
from sumbook.corpora.store import (
    SAMPLE,
    UNVERIFIED,
    data_folder,
    folder_of,
    intact_file,
    spare_folder,
)
from sumbook.errors import UserError
from sumbook.text.lines import MAX_LINE, too_long

PARTIAL = ".sumbook-partial-"


@dataclass(frozen=True)
class Saved:
    name: str  # not the name that was asked for, if the rows do not earn it
    folder: Path
    manifest: Manifest
    notes: list[str]


def check_name(name: str) -> None:
    if not re.fullmatch(r"[^\W\d_](?:[\w.-]{0,62}\w)?", name):
        raise UserError(
            f"{name!r} cannot name a corpus. A name starts with a letter, and has up to 64 "
            "letters, digits, dots, hyphens and underscores."
        )
    if name.lower() == SAMPLE:
        raise UserError(f"{SAMPLE!r} names the corpus that comes with Sumbook. Choose another.")


def writable_folder() -> Path:
    named = os.environ.get("SUMBOOK_DATA")
    return data_folder() if named and _is_writable(data_folder()) else spare_folder()


def _is_writable(folder: Path) -> bool:
    """The mode is checked too, because the superuser may write to a folder marked read-only."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK) and bool(nearest.stat().st_mode & 0o222)


@contextlib.contextmanager
def workshop() -> Iterator[Path]:
    """A scratch folder on the corpora's disk. Those of killed processes are cleared away first."""
    root = writable_folder()
    folder = root / f"{PARTIAL}{uuid.uuid4().hex}"
    try:
        for old in root.glob(f"{PARTIAL}*/lock"):
            with contextlib.suppress(OSError), FileLock(old, timeout=0):
                shutil.rmtree(old.parent, ignore_errors=True)
        folder.mkdir(parents=True)
        with FileLock(folder / "lock"):
            yield folder
    except OSError as error:
        raise UserError(
            f"Cannot write to {root}: {error.strerror or error}. "
            "Set SUMBOOK_DATA to a writable folder with room to spare."
        ) from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def save(
    name: str, task: Task, splits: Mapping[str, Iterable[Row]], scratch: Path, replace: bool
) -> Saved:
    """Write the splits that have rows. `scratch` is a `workshop`."""
    built = scratch / "corpus"
    built.mkdir()
    written = {s: _write(built / f"{s}.jsonl.gz", splits[s]) for s in SPLITS if s in splits}
    manifest = Manifest(task, {s: content for s, content in written.items() if content.rows})
    if not manifest.splits:
        raise UserError(f"There are no rows for {name}.")
    manifest.write(built)

    notes = []
    if name in KNOWN and not KNOWN[name].admits(manifest):
        notes.append(
            f"These are not the rows of {name} ({_differences(KNOWN[name], manifest)}), so they "
            f"are named {name}{UNVERIFIED}, and are not compared with the papers."
        )
        name += UNVERIFIED
    folder = folder_of(name) or writable_folder() / name
    if _holds(folder, manifest):
        return Saved(name, folder, manifest, [*notes, f"{name} already held these very rows."])
    check_free(name, replace)
    with contextlib.ExitStack() as undo:
        if folder.exists():
            undo.callback(folder.rename(scratch / "replaced").rename, folder)
            notes.append(f"The earlier {name} is replaced.")
        built.rename(folder)
        undo.pop_all()
    for split, content in manifest.splits.items():
        remember(folder / f"{split}.jsonl.gz", content)
    return Saved(name, folder, manifest, notes)


def check_free(name: str, replace: bool) -> None:
    """Only what `save` wrote may be replaced, and only on request."""
    root = writable_folder()
    folder = folder_of(name) or root / name
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if folder.parent != root:
        raise UserError(f"{name} is taken by {folder}. Choose another name, or move that folder.")
    ours = {MANIFEST, *(f"{split}.jsonl.gz" for split in SPLITS)}
    if not (folder / MANIFEST).is_file() or {file.name for file in folder.glob("[!.]*")} - ours:
        raise UserError(
            f"{folder} holds files that `sumbook data` did not write, so it is left alone. "
            "Choose another name, or move that folder."
        )
    if not replace:
        raise UserError(
            f"{name} already exists, with other rows, in {folder}. Choose another name, or add "
            "--replace."
        )


def _holds(folder: Path, manifest: Manifest) -> bool:
    try:
        return Manifest.read(folder) == manifest and all(
            intact_file(folder, split) for split in manifest.splits
        )
    except UserError:
        return False


def _write(file: Path, rows: Iterable[Row]) -> Content:
    digest, count = hashlib.sha256(), 0
    with io.BufferedWriter(gzip.GzipFile(file, "wb", compresslevel=3, mtime=0), 2**20) as out:
        for count, row in enumerate(rows, 1):
            line = canonical(row)
            if len(line) > MAX_LINE:
                raise too_long(f"Row {count} of {file.name}, once written as JSON")
            digest.update(line)
            out.write(line)
    if not count:
        file.unlink()
    return Content(count, digest.hexdigest())


def _differences(known: Manifest, found: Manifest) -> str:
    parts = []
    for split in SPLITS:
        expected, content = (m.splits.get(split, Content(0)) for m in (known, found))
        if content.rows != expected.rows:
            parts.append(f"{split} has {content.rows:,} rows, not {expected.rows:,}")
        elif not expected.admits(content):
            parts.append(f"{split} has another content hash")
    return "; ".join(parts)
