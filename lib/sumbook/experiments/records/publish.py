"""Copying finished runs into the book, and the rules for what may go there."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from sumbook.corpora.kinds import is_gigaword
from sumbook.corpora.unpacking import MAX_UNPACKED, is_tar, packing, tar_members, zip_members
from sumbook.errors import UserError
from sumbook.experiments.records.identity import code_version
from sumbook.experiments.records.record import (
    OUTPUTS,
    RECORD,
    ROWS,
    Record,
    read_record,
    record_folders,
)
from sumbook.experiments.replication.claims import describe, paper_test_sets
from sumbook.files import write_whole
from sumbook.paths import BOOK, INSTALLED, RESULTS


def publish(
    folders: Iterable[Path], replace: bool = False, root: Path = RESULTS, own: bool = False
) -> list[tuple[Record, str]]:
    """Publish each run, or each run below a folder. If any is refused, none is published.

    Returns each record as published, with "published", "replaced" or "unchanged". A researcher's
    `own` folder of results is not held to the book's rules.
    """
    require_writable(root, own)
    plan: dict[Path, tuple[Record, str]] = {}
    refusals = []
    for folder in folders:
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder. Name a run's folder, or one above it.")
        for record in map(read_record, record_folders(folder) or [folder]):
            target = root / published_path(record)
            reasons = [] if own else objections(record)
            record.measures(next(iter(record.splits)))  # a damaged side file raises
            if shows_outputs(record) and record.outputs() is None:
                reasons.append(f"its {OUTPUTS} is missing")
            if target in plan and (rival := plan[target][0]).id != record.id:
                reasons.append(f"{rival.folder} is the same run, and only one can be published")
            action = _action(record, target)
            if action == "replaced" and not replace and record.run.scale != "smoke":
                reasons.append(f"{target} holds another record of it (--replace overwrites that)")
            refusals += [f"{record.folder}: {reason}." for reason in reasons]
            plan[target] = record, action
    if refusals:
        raise UserError("\n".join(["Nothing was published.", *refusals]))

    for target, (record, action) in plan.items():
        if action != "unchanged":
            _copy(record, target)
    return [(read_record(target), action) for target, (_, action) in plan.items()]


@contextmanager
def unpacked(archive: Path) -> Iterator[Path]:
    """A folder with the records in a tar or zip archive. No name in it can lead outside that
    folder, and an error in the block names the archive's member, not the copy."""
    wanted = re.compile(f"^(.*/)?({'|'.join(map(re.escape, (RECORD, ROWS, OUTPUTS)))})$")
    if packing(archive) == "zip":
        members = zip_members(archive, wanted)
    elif is_tar(archive):
        members = tar_members(archive, wanted, MAX_UNPACKED)
    else:
        raise UserError(f"{archive} is not a folder, or a tar or zip archive. Name a run's folder.")
    with TemporaryDirectory() as scratch:
        copies: dict[str, Path] = {}
        for name, data in members:
            folder = f"{archive}: {name[1] or './'}".removesuffix("/")
            copy = copies.setdefault(folder, Path(scratch, f"{len(copies):06}"))
            write_whole(copy, {name[2]: data})
        if not record_folders(Path(scratch)):
            raise UserError(f"{archive} holds no finished run.")
        for folder, copy in copies.items():
            if (copy / ROWS).exists() and not (copy / RECORD).exists():
                raise UserError(f"{folder} has {ROWS}, but its {RECORD} is missing.")
        try:
            yield Path(scratch)
        except UserError as error:
            message = str(error)
            for folder, copy in copies.items():
                message = message.replace(str(copy), folder)
            raise UserError(message, error.status) from None


def require_writable(root: Path, own: bool) -> None:
    inside = root.resolve().is_relative_to(BOOK)
    if own and inside:
        raise UserError(f"{root} is part of the book. Name another folder for your own results.")
    if INSTALLED and inside:
        raise UserError(
            "The results of an installed Sumbook cannot be changed. Keep yours in a folder of "
            "their own with `sumbook publish --results DIR`, or work in a checkout."
        )
    if file := next((path for path in (root, *root.parents) if path.is_file()), None):
        raise UserError(f"{file} is a file, so it cannot hold results. Name a folder.")


def objections(record: Record) -> list[str]:
    """Why a record may not stand in the book."""
    run, reasons = record.run, []
    if run.scale == "smoke":
        reasons.append("a smoke run is not a result")
    if "sample" in (run.corpus, record.tested_on):
        reasons.append("a run on the sample corpus is not a result")
    if ":" in run.variant:
        reasons.append(f"the code of {run.variant} is not in the book (use --results DIR)")
    if search := run.decoding.get("search"):
        reasons.append(f"the code of its search, {search}, is not in the book (use --results DIR)")
    sittings = run.notes.get("resumed", [])
    loose = [p and (p.uncommitted or not p.commit) for p in (run.provenance, run.trained)]
    if any(loose) or any(sitting.get("uncommitted") for sitting in sittings):
        reasons.append("it ran from uncommitted code (commit, then run it again)")
    if run.notes.get("started_from", {}).get("uncommitted"):
        reasons.append("it started from a model that uncommitted code trained")
    if changed := sorted({name for sitting in sittings for name in sitting.get("changed", {})}):
        reasons.append(f"{', '.join(changed)} changed midway, so no command repeats it")
    if "test" not in record.splits:
        return [*reasons, "it has no test scores, so it is a tuning run"]
    rows = record.splits["test"].test_set.rows
    for known in paper_test_sets().values():
        if record.tested_on in known.corpora and known.rows and rows < known.rows:
            reasons.append(f"it scored {rows:,} of the {known.rows:,} test rows")
    return reasons


def shows_outputs(record: Record) -> bool:
    """Only a neural model's Gigaword summaries are published. Others would copy a corpus."""
    neural = record.run.kind == "neural"
    return neural and is_gigaword(record.tested_on) and OUTPUTS in record.hashes


def published_path(record: Record) -> Path:
    """CHAPTER/SCALE/CORPUS/VARIANT[+OVERRIDE...]/seedN[-on-CORPUS][+DECODING...]"""
    run = record.run
    name = f"seed{run.seed}"
    if record.tested_on != run.corpus or (run.trained and not run.decoding):
        name += f"-on-{record.tested_on}"
    parts = [run.chapter, run.scale, run.corpus]
    is_changed = run.code or run.provenance.library.state == "edited"
    code = {"code": code_version(run)} if is_changed else {}
    parts += [describe(run.variant, run.overrides | code), describe(name, run.decoding)]
    names = [quote(part.replace(", ", "+"), safe="+=") for part in parts]
    return Path(*(name if name.strip(".") else f"_{name}" for name in names))


def _action(record: Record, target: Path) -> str:
    if not (target / RECORD).exists():
        return "published"
    try:
        old = read_record(target)
        old.measures(next(iter(old.splits)))
        whole = not shows_outputs(old) or old.outputs() is not None
    except UserError:
        return "replaced"
    return "unchanged" if old.id == record.id and whole else "replaced"


def _copy(record: Record, target: Path) -> None:
    """Copy beside the target and then rename, so that a full disk costs no published record."""
    names = [ROWS, *([OUTPUTS] if shows_outputs(record) else []), RECORD]
    write_whole(target, {name: (record.folder / name).read_bytes() for name in names})
    if OUTPUTS not in names:
        (target / OUTPUTS).unlink(missing_ok=True)
