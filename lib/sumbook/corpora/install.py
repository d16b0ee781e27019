"""Adding a corpus. It is built aside and renamed into place, so a failure leaves nothing."""

import contextlib
import gzip
import hashlib
import io
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from sumbook.corpora.identity import KNOWN, MANIFEST, Content, Manifest, remember
from sumbook.corpora.kinds import known_as, measure, stated_or_measured
from sumbook.corpora.rows import SPLITS, Row, canonical
from sumbook.corpora.store import (
    SAMPLE,
    UNVERIFIED,
    cache_folders,
    folder_of,
    how_to_run,
    intact_file,
    named_folder,
    user_folder,
)
from sumbook.errors import UserError
from sumbook.files import move_into_place, scratch_folder, writing_to
from sumbook.text.corpus_kind import CorpusKind, Task
from sumbook.usertext.lines import MAX_LINE, too_long


@dataclass(frozen=True)
class InstalledCorpus:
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
    named = named_folder()
    return named if named and _is_writable(named) else user_folder()


def _is_writable(folder: Path) -> bool:
    """The mode is checked too, because the superuser may write to a folder marked read-only."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK) and bool(nearest.stat().st_mode & 0o222)


@contextlib.contextmanager
def scratch_beside_corpora() -> Iterator[Path]:
    """A scratch folder on the disk that takes new corpora."""
    root = writable_folder()
    with writing_to(root, "SUMBOOK_DATA"), scratch_folder(root, "sumbook") as folder:
        yield folder


def install(
    name: str,
    task: Task,
    splits: Mapping[str, Iterable[Row]],
    scratch: Path,
    replace: bool,
    choose: Callable[[CorpusKind], CorpusKind] = lambda measured: measured,
) -> InstalledCorpus:
    """Add the splits that have rows. They are built in `scratch`, from `scratch_beside_corpora`."""
    built = scratch / "corpus"
    built.mkdir()
    written = {s: _write(built / f"{s}.jsonl.gz", splits[s]) for s in SPLITS if s in splits}
    contents = {split: content for split, content in written.items() if content.rows}
    if not contents:
        raise UserError(f"There are no rows for {name}.")
    kind = choose(measure(built)) if task == "summaries" and not known_as(name) else None
    manifest = Manifest(task=task, kind=kind, splits=contents)
    manifest.write(built)

    notes = []
    if name in KNOWN and not KNOWN[name].admits(manifest):
        notes.append(
            f"These are not the rows of {name} ({_differences(KNOWN[name], manifest)}), so they "
            f"are named {name}{UNVERIFIED}, and are not compared with the papers. "
            + how_to_run(name + UNVERIFIED)
        )
        name += UNVERIFIED
    folder = writable_folder() / name
    earlier = folder_of(name) or folder
    if not _holds(earlier, manifest):
        check_free(name, replace)
    elif kind and kind != stated_or_measured(name):
        check_free(name, replace, "with these rows but of another kind")
    elif not (_may_move(earlier) and _is_ours(earlier)):
        return InstalledCorpus(
            name, earlier, manifest, [*notes, f"{name} already held these very rows."]
        )
    if earlier.exists():
        notes.append(f"The earlier {name}, in {earlier}, is replaced.")
    move_into_place(built, folder)
    if _may_move(earlier):
        shutil.rmtree(earlier, ignore_errors=True)
    return InstalledCorpus(name, folder, manifest, notes)


def check_free(name: str, replace: bool, how: str = "with other rows") -> None:
    """Only what `install` wrote may be replaced, and only on request."""
    root = writable_folder()
    folder = folder_of(name) or root / name
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if folder.parent != root and not _may_move(folder):
        raise UserError(f"{name} is taken by {folder}. Choose another name, or move that folder.")
    if not _is_ours(folder):
        raise UserError(
            f"{folder} holds files that `sumbook data` did not write, so it is left alone. "
            "Choose another name, or move that folder."
        )
    if not replace:
        raise UserError(
            f"{name} already exists, {how}, in {folder}. Choose another name, or add --replace."
        )


def _may_move(folder: Path) -> bool:
    """A corpus in the cache goes to the user's data folder when it is saved again."""
    return folder.parent in cache_folders() and writable_folder() == user_folder()


def _is_ours(folder: Path) -> bool:
    ours = {MANIFEST, *(f"{split}.jsonl.gz" for split in SPLITS)}
    return (folder / MANIFEST).is_file() and {file.name for file in folder.glob("[!.]*")} <= ours


def _holds(folder: Path, manifest: Manifest) -> bool:
    """Whether it has the same rows."""
    try:
        found = Manifest.read(folder)
        same = found is not None and found.admits(manifest)
        return same and all(intact_file(folder, split) for split in manifest.splits)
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
    remember(file, content := Content(count, digest.hexdigest()))
    if not count:
        file.unlink()
    return content


def _differences(known: Manifest, found: Manifest) -> str:
    parts = []
    for split in SPLITS:
        expected, content = (m.splits.get(split, Content(0)) for m in (known, found))
        if content.rows != expected.rows:
            parts.append(f"{split} has {content.rows:,} rows, not {expected.rows:,}")
        elif not expected.admits(content):
            parts.append(f"{split} has another content hash")
    return "; ".join(parts)
