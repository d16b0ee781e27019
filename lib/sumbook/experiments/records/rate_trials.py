"""The stored summary of a chapter's search for learning rates: CHAPTER/tuning-SCALE.json."""

import json
from pathlib import Path
from typing import Final, Literal

from pydantic import Field

from sumbook.errors import UserError
from sumbook.experiments.records.record import Stored
from sumbook.files import require_readable, write_whole
from sumbook.paths import RESULTS

FORMAT: Final = 2  # format 1 has no finals


class Trial(Stored):
    variant: str
    rate: float
    recipe: str  # a hash of the variant's other training settings, at the time
    loss: float | None  # on validation data, in nats; None if training diverged
    examples: int
    commit: str | None


class Search(Stored):
    format: Literal[2] = FORMAT
    chapter: str
    scale: str
    corpus: str
    rates: list[float]
    trials: list[Trial]  # short runs
    finals: list[Trial] = Field(default_factory=list)  # whole runs


def read_search(chapter: str, scale: str, root: Path = RESULTS) -> Search | None:
    if not (file := _file(chapter, scale, root)).exists():
        return None
    try:
        fields = json.loads(file.read_bytes())
        require_readable(file, fields["format"], FORMAT)
        return Search.model_validate(fields | {"format": FORMAT})
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{file} is damaged. Delete it, and tune that chapter again.") from None


def write_search(search: Search, root: Path = RESULTS) -> None:
    file = _file(search.chapter, search.scale, root)
    write_whole(file.parent, {file.name: f"{search.model_dump_json(indent=1)}\n".encode()})


def _file(chapter: str, scale: str, root: Path) -> Path:
    return root / chapter / f"tuning-{scale}.json"
