"""The stored summary of a chapter's search for learning rates: CHAPTER/tuning-SCALE.json."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from sumbook.experiments.records.record import Stored
from sumbook.files import read_versioned, write_whole
from sumbook.paths import RESULTS


class Trial(Stored):
    variant: str
    rate: float
    recipe: str  # a hash of the variant's other training settings, at the time
    loss: float | None  # on validation data, in nats; None if training diverged
    examples: int
    commit: str | None


class Search(Stored):
    format: Literal[1, 2] = 2  # 1 has no finals
    chapter: str
    scale: str
    corpus: str
    rates: list[float]
    trials: list[Trial]  # short runs
    finals: list[Trial] = Field(default_factory=list)  # whole runs


def read_search(chapter: str, scale: str, root: Path = RESULTS) -> Search | None:
    if not (file := _file(chapter, scale, root)).exists():
        return None
    advice = "Delete it, and tune that chapter again."
    search = read_versioned(file, Search, "a search for rates", advice)
    return search.model_copy(update={"format": 2})


def write_search(search: Search, root: Path = RESULTS) -> None:
    file = _file(search.chapter, search.scale, root)
    text = search.model_dump_json(indent=1)
    write_whole(file.parent, {file.name: f"{text}\n".encode()})


def _file(chapter: str, scale: str, root: Path) -> Path:
    return root / chapter / f"tuning-{scale}.json"
