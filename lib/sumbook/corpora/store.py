"""Finding and reading corpora.

A corpus is a folder of `train`, `valid` and `test` files in JSON Lines, gzipped or not. A row is
`{"source": str, "targets": [str, ...]}` for summaries, or `{"text": str, "label": int}` for
labelled documents.
"""

import gzip
import hashlib
import io
import json
import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import platformdirs

from sumbook.errors import UserError, did_you_mean

Row = dict[str, Any]
Task = Literal["summaries", "labels"]

SAMPLE = "sample"
SAMPLE_FOLDER = Path(__file__).parent / "sample"
ROW_FORMS = {
    "summaries": '{"source": "...", "targets": ["..."]}',
    "labels": '{"text": "...", "label": 0}',
}
SORTED_KEYS = json.JSONEncoder(sort_keys=True)


@dataclass(frozen=True)
class Split:
    corpus: str
    name: str
    rows: list[Row]

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def hash(self) -> str:
        """SHA-256 of the rows in order. Compression, key order and escapes do not affect it."""
        digest = hashlib.sha256()
        for row in self.rows:
            digest.update(canonical(row))
        return digest.hexdigest()


def canonical(row: Row) -> bytes:
    """A row as it is hashed."""
    return SORTED_KEYS.encode(row).encode() + b"\n"


def file_hash(file: Path) -> str:
    """SHA-256 of a file's bytes, which is far quicker to find than that of its rows."""
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from None


def data_folder() -> Path:
    """The folder that holds the corpora. It may be read-only."""
    named = os.environ.get("SUMBOOK_DATA")
    return Path(named).expanduser() if named else platformdirs.user_cache_path("sumbook") / "data"


def split_file(corpus: str, split: str, task: Task = "summaries") -> Path | None:
    """The file that holds a split, if this machine has it."""
    folder = SAMPLE_FOLDER / task if corpus == SAMPLE else data_folder() / corpus
    files = (folder / f"{split}{suffix}" for suffix in (".jsonl.gz", ".jsonl"))
    return next((file for file in files if file.is_file()), None)


def available() -> list[str]:
    return [SAMPLE, *sorted({file.parent.name for file in data_folder().glob("*/*.jsonl*")})]


def require(corpus: str, split: str, task: Task = "summaries") -> Path:
    """The file that holds a split, or an error that says how to get it."""
    if file := split_file(corpus, split, task):
        return file
    folder = data_folder() / corpus
    files = f"{split}.jsonl.gz or {split}.jsonl"
    if corpus in available():
        raise UserError(f"The corpus {corpus!r} has no {split} split: {folder} lacks {files}.")
    raise UserError(
        f"The corpus {corpus!r} is not on this machine.{did_you_mean(corpus, available())} Put its "
        f"splits, such as {files}, in {folder}, one {ROW_FORMS[task]} a line, or set SUMBOOK_DATA "
        f"to the folder that holds {corpus}/. The guide's page on corpora says where each comes "
        f"from. Found here: {', '.join(available())}."
    )


def load_split(
    corpus: str, split: str, task: Task = "summaries", limit: int | None = None
) -> Split:
    return Split(corpus, split, list(read_rows(require(corpus, split, task), task, limit)))


def read_rows(
    file: Path,
    task: Task,
    limit: int | None = None,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Iterator[Row]:
    """A file's rows, or its first `limit`. `on_progress` is told what share has been read."""
    rows = 0
    try:
        with file.open("rb") as raw:
            size = file.stat().st_size
            stream = gzip.GzipFile(fileobj=raw) if file.suffix == ".gz" else raw
            with io.TextIOWrapper(stream, encoding="utf-8-sig") as lines:
                for number, line in enumerate(lines, 1):
                    if line.strip():
                        yield _parse(line, task, file, number)
                        rows += 1
                        if rows == limit:
                            break
                        if rows % 256 == 0:
                            on_progress(max(raw.tell() / size, rows / limit if limit else 0))
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise UserError(f"Cannot read {file} as UTF-8 JSON Lines: {error}") from None
    if not rows:
        raise UserError(f"{file} has no rows.")
    on_progress(1.0)


def _parse(line: str, task: Task, file: Path, number: int) -> Row:
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        advice = f"Each line must be one whole row, like {ROW_FORMS[task]}."
        raise UserError(f"{file}, line {number}: not JSON ({error.msg}). {advice}") from None
    match task, row:
        case "summaries", {"source": str(), "targets": [_, *_] as targets} if all(
            isinstance(target, str) for target in targets
        ):
            return row
        case "labels", {"text": str(), "label": 0 | 1}:
            return row
    raise UserError(f"{file}, line {number}: expected a row like {ROW_FORMS[task]}.")
