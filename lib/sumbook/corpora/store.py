"""Finding corpora. A corpus is a folder of `train`, `valid` and `test` files."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import platformdirs

from sumbook.corpora.identity import KNOWN, MANIFEST, REPAIR, Manifest, content_of
from sumbook.corpora.rows import SPLITS, Row, canonical, read_rows
from sumbook.errors import UserError, did_you_mean
from sumbook.paths import cache_root
from sumbook.text.corpus_kind import Task

SAMPLE = "sample"
SAMPLE_FOLDER = Path(__file__).parent / "sample"
UNVERIFIED = "-unverified"  # ends the name of a corpus that lacks a known corpus's rows
HOLDS = {"summaries": "summaries", "labels": "labelled documents"}


@dataclass(frozen=True)
class Split:
    corpus: str
    name: str
    rows: list[Row]

    def __len__(self) -> int:
        return len(self.rows)

    def drawn(self, count: int | None) -> "Split":
        """A sample that the rows' hashes decide, in the split's own order."""
        keys = [hashlib.sha256(canonical(row)).digest() for row in self.rows]
        chosen = sorted(range(len(self)), key=keys.__getitem__)[:count]
        return Split(self.corpus, self.name, [self.rows[place] for place in sorted(chosen)])

    @cached_property
    def hash(self) -> str:
        """SHA-256 of the rows in order. Compression, key order and escapes do not affect it."""
        digest = hashlib.sha256()
        for row in self.rows:
            digest.update(canonical(row))
        return digest.hexdigest()


def named_folder() -> Path | None:
    """The folder that SUMBOOK_DATA names. It may be read-only."""
    named = os.environ.get("SUMBOOK_DATA")
    return Path(named).expanduser() if named else None


def user_folder() -> Path:
    """The folder that takes new corpora, unless SUMBOOK_DATA can."""
    return platformdirs.user_data_path("sumbook") / "data"


def cache_folders() -> list[Path]:
    """Corpora in the cache open, but no new one goes there: a cache may be cleared."""
    usual = [] if named_folder() else [platformdirs.user_cache_path("sumbook")]
    return [root / "data" for root in (*usual, cache_root())]


def data_folders() -> list[Path]:
    """The places to look for a corpus, in order."""
    return [*filter(None, [named_folder()]), user_folder(), *cache_folders()]


def folder_of(corpus: str) -> Path | None:
    folders = (root / corpus for root in data_folders())
    return next((folder for folder in folders if _is_corpus(folder)), None)


def _is_corpus(folder: Path) -> bool:
    return os.path.isfile(folder / MANIFEST) or any(file_in(folder, split) for split in SPLITS)


def file_in(folder: Path, split: str) -> Path | None:
    files = (folder / f"{split}{suffix}" for suffix in (".jsonl.gz", ".jsonl"))
    return next((file for file in files if os.path.isfile(file)), None)


def available() -> list[str]:
    folders = [folder for root in data_folders() for folder in root.glob("[!.]*")]
    return [SAMPLE, *sorted({folder.name for folder in folders if _is_corpus(folder)} - {SAMPLE})]


def split_file(corpus: str, split: str, task: Task = "summaries") -> Path | None:
    """The file that holds a split, if this machine has it. Other rows under a known name do not
    count."""
    file = _intact_file(corpus, split, task)
    return file if file and is_as_named(corpus, split, file) else None


def _intact_file(corpus: str, split: str, task: Task) -> Path | None:
    folder = SAMPLE_FOLDER / task if corpus == SAMPLE else folder_of(corpus)
    return intact_file(folder, split) if folder else None


def intact_file(folder: Path, split: str) -> Path | None:
    """A split's file, which must agree with the folder's manifest if there is one."""
    file, manifest = file_in(folder, split), Manifest.read(folder)
    if manifest and split in manifest.splits:
        if not file:
            raise UserError(f"{folder / split}.jsonl.gz is missing. {REPAIR}")
        if content_of(file) != manifest.splits[split]:
            raise UserError(f"{file} does not hold the rows that {MANIFEST} lists. {REPAIR}")
    return file


def is_as_named(corpus: str, split: str, file: Path) -> bool:
    if corpus not in KNOWN:
        return True
    expected = KNOWN[corpus].splits.get(split)
    return expected is not None and expected.admits(content_of(file))


def require(corpus: str, split: str, task: Task = "summaries") -> Path:
    """The file that holds a split, or an error that says how to get it."""
    folder = None if corpus == SAMPLE else folder_of(corpus)
    manifest = folder and (Manifest.read(folder) or KNOWN.get(corpus))
    if manifest and manifest.task != task:
        raise UserError(
            f"The corpus {corpus!r} holds {HOLDS[manifest.task]}, and this needs {HOLDS[task]}."
        )
    file = _intact_file(corpus, split, task)
    if file and is_as_named(corpus, split, file):
        return file
    if file:
        raise UserError(
            f"{file} does not hold the rows of {corpus}'s {split} split, so it cannot be reported "
            f"under that name. Rename its folder, to {corpus}{UNVERIFIED} say, and use that name."
        )
    files = f"{split}.jsonl.gz or {split}.jsonl"
    if folder:
        raise UserError(f"The corpus {corpus!r} has no {split} split: {folder} lacks {files}.")
    if folder_of(corpus + UNVERIFIED):
        raise UserError(
            f"This machine has only an unverified copy of {corpus}, whose rows differ from the "
            f"book's. {how_to_run(corpus + UNVERIFIED)}"
        )
    how = f"fetch {corpus}` gets it, or says how" if corpus in KNOWN else "import` makes a corpus"
    raise UserError(
        f"The corpus {corpus!r} is not on this machine.{did_you_mean(corpus, available())} "
        f"`sumbook data {how}. Or put {files} in {data_folders()[0] / corpus}, or set SUMBOOK_DATA "
        f"to the folder that holds {corpus}/. Found here: {', '.join(available())}."
    )


def how_to_run(copy: str) -> str:
    return (
        f"To run on it, with the same recipe, give `-p corpus {copy}` to `sumbook run`, or "
        f"`--corpus {copy}` to another command."
    )


def load_split(
    corpus: str, split: str, task: Task = "summaries", limit: int | None = None
) -> Split:
    return Split(corpus, split, list(read_rows(require(corpus, split, task), task, limit)))
