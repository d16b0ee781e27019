"""A split's file: JSON Lines, gzipped or not.

A row is `{"source": str, "targets": [str, ...]}` for summaries, or `{"text": str, "label": int}`
for labelled documents.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sumbook.errors import UserError
from sumbook.text.corpus_kind import Task
from sumbook.usertext.lines import lines_of

Row = dict[str, Any]

SPLITS = ("train", "valid", "test")
ROW_FORMS = {
    "summaries": '{"source": "...", "targets": ["..."]}',
    "labels": '{"text": "...", "label": 0}',
}
SORTED_KEYS = json.JSONEncoder(sort_keys=True)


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


def read_rows(
    file: Path,
    task: Task | None,
    limit: int | None = None,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Iterator[Row]:
    """A file's rows, or its first `limit`. With no `task`, rows of either form will do.
    `on_progress` is told what share has been read."""
    rows = 0
    try:
        with file.open("rb") as raw:
            size = file.stat().st_size
            for number, line in enumerate(lines_of(raw, str(file)), 1):
                if line.strip():
                    yield _parse(line, task, file, number)
                    rows += 1
                    if rows == limit:
                        break
                    if rows % 256 == 0:
                        on_progress(max(raw.tell() / size, rows / limit if limit else 0))
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from None
    if not rows:
        raise UserError(f"{file} has no rows.")
    on_progress(1.0)


def _parse(line: str, task: Task | None, file: Path, number: int) -> Row:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        advice = f"Each line must be one whole row, like {ROW_FORMS[task or 'summaries']}."
        cause = getattr(error, "msg", error)
        raise UserError(f"{file}, line {number}: not JSON ({cause}). {advice}") from None
    match task, row:
        case "summaries" | None, {"source": str(), "targets": [_, *_] as targets} if all(
            isinstance(target, str) for target in targets
        ):
            return row
        case "labels" | None, {"text": str(), "label": 0 | 1}:
            return row
    form = ROW_FORMS[task] if task else " or ".join(ROW_FORMS.values())
    raise UserError(
        f"{file}, line {number}: expected a row like {form}. `sumbook data import` converts "
        "other forms."
    )
