"""The stored summaries of a chapter's searches: CHAPTER/tuning-SCALE.json for learning rates, and
CHAPTER/grid-CORPUS.json for the second arm's rates and initial scales."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from sumbook.experiments.records.record import Record, Stored
from sumbook.files import read_versioned, write_whole
from sumbook.paths import RESULTS

ADVICE = "Delete it, and tune that chapter again."


class Trial(Stored):
    variant: str
    rate: float
    recipe: str  # a hash of the variant's other training settings, at the time
    loss: float | None  # on validation data, in nats; None if training diverged
    examples: int
    commit: str | None

    @classmethod
    def of(cls, record: Record | None, **settings: Any) -> Self:
        """A run that diverged has no record."""
        if record is None:
            return cls(loss=None, examples=0, commit=None, **settings)
        run = record.run
        losses = [round(point.valid_loss, 4) for point in run.curve if point.valid_loss is not None]
        loss = min(losses, default=None)
        return cls(loss=loss, examples=run.examples, commit=run.provenance.commit, **settings)

    @property
    def outcome(self) -> str:
        return "diverged" if self.loss is None else f"validation loss {self.loss}"


class Search(Stored):
    format: Literal[1, 2] = 2  # 1 has no finals
    chapter: str
    scale: str
    corpus: str
    rates: list[float]
    trials: list[Trial]  # short runs
    finals: list[Trial] = Field(default_factory=list)  # whole runs


class GridTrial(Trial):
    embedding_scale: float


class Grid(Stored):
    format: Literal[1] = 1
    chapter: str
    corpus: str
    trials: list[GridTrial]


def read_search(chapter: str, scale: str, root: Path = RESULTS) -> Search | None:
    if not (file := _file(chapter, scale, root)).exists():
        return None
    search = read_versioned(file, Search, "a search for rates", ADVICE)
    return search.model_copy(update={"format": 2})


def write_search(search: Search, root: Path = RESULTS) -> None:
    _write(search, _file(search.chapter, search.scale, root))


def read_grid(chapter: str, corpus: str, root: Path = RESULTS) -> Grid:
    if not (file := _grid_file(chapter, corpus, root)).exists():
        return Grid(chapter=chapter, corpus=corpus, trials=[])
    return read_versioned(file, Grid, "a grid search", ADVICE)


def write_grid(grid: Grid, root: Path = RESULTS) -> None:
    _write(grid, _grid_file(grid.chapter, grid.corpus, root))


def _write(search: Stored, file: Path) -> None:
    write_whole(file.parent, {file.name: f"{search.model_dump_json(indent=1)}\n".encode()})


def _grid_file(chapter: str, corpus: str, root: Path) -> Path:
    return root / chapter / f"grid-{corpus}.json"


def _file(chapter: str, scale: str, root: Path) -> Path:
    return root / chapter / f"tuning-{scale}.json"
