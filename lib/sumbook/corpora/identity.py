"""What a corpus is said to hold, by the book's list or its manifest, and whether it does."""

import contextlib
import hashlib
import json
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sumbook.corpora.cache import cache_root
from sumbook.corpora.rows import SPLITS, canonical, file_hash, read_rows
from sumbook.errors import UserError
from sumbook.files import require_readable
from sumbook.text.corpus_kind import CorpusKind, Task

MANIFEST = "corpus.json"
FORMAT = 2  # 1 had no kind


class Content(NamedTuple):
    rows: int
    hash: str | None = None  # that of a `Split`; None if only the number of rows is known

    def admits(self, found: "Content") -> bool:
        return self.rows == found.rows and self.hash in (None, found.hash)


@dataclass(frozen=True)
class Manifest:
    """What a corpus holds."""

    task: Task
    splits: dict[str, Content]
    kind: CorpusKind | None = None

    def admits(self, found: "Manifest") -> bool:
        return (self.task, self.splits.keys()) == (found.task, found.splits.keys()) and all(
            content.admits(found.splits[split]) for split, content in self.splits.items()
        )

    def write(self, folder: Path) -> None:
        splits = {split: content._asdict() for split, content in self.splits.items()}
        kind = self.kind and self.kind.model_dump()
        stored = {"format": FORMAT, "task": self.task, "kind": kind, "splits": splits}
        (folder / MANIFEST).write_text(json.dumps(stored, indent=1) + "\n", "utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Manifest | None":
        """None for a plain folder, which needs no manifest."""
        file = folder / MANIFEST
        if not file.is_file():
            return None
        stored: Any = None
        with contextlib.suppress(ValueError, RecursionError):
            stored = json.loads(file.read_bytes())
        match stored:
            case {"format": int(version)} if version > FORMAT:
                require_readable(file, version, FORMAT)
            case {"format": 1 | 2, "task": "summaries" | "labels" as task, "splits": dict(s)} if (
                s and all(name in SPLITS and _is_content(c) for name, c in s.items())
            ):
                splits = {name: Content(c["rows"], c["hash"]) for name, c in s.items()}
                with contextlib.suppress(ValueError):
                    kind = stored.get("kind")
                    return cls(
                        task, splits, None if kind is None else CorpusKind.model_validate(kind)
                    )
        raise damaged(file, "is damaged")


def _is_content(stored: Any) -> bool:
    match stored:
        case {"rows": int(), "hash": str()}:
            return True
    return False


def damaged(file: Path, how: str) -> UserError:
    return UserError(
        f"{file} {how}. Import or fetch the corpus again with --replace, or delete its {MANIFEST} "
        "to use the files as they are."
    )


_LISTED = tomllib.loads(Path(__file__).with_name("known.toml").read_text())
KNOWN = {
    name: Manifest(entry["task"], {s: Content(**entry[s]) for s in SPLITS if s in entry})
    for name, entry in _LISTED.items()
}
KNOWN_KINDS = {
    name: CorpusKind(**entry.get("kind", {}), known_as=name) for name, entry in _LISTED.items()
}


def content_of(file: Path) -> Content:
    """Found by reading every row, once: the cache keeps the answer under the file's own hash."""
    status = file.stat()
    return _content_of(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache
def _content_of(file: Path, *stamp: int) -> Content:
    with contextlib.suppress(OSError, ValueError):
        count, found = _note(file).read_text().split()
        if len(found) == 64:
            return Content(int(count), found)
    digest, rows = hashlib.sha256(), 0
    for row in read_rows(file, None):
        digest.update(canonical(row))
        rows += 1
    content = Content(rows, digest.hexdigest())
    remember(file, content)
    return content


def remember(file: Path, content: Content) -> None:
    with contextlib.suppress(OSError):  # a cache that cannot be written costs only time
        note = _note(file)
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(f"{content.rows} {content.hash}")


def _note(file: Path) -> Path:
    return cache_root() / "checked" / file_hash(file)
