"""Cells and notes for a table of several systems, of which any may not have run yet."""

from collections.abc import Iterable, Mapping

from sumbook.display.names import better_ways
from sumbook.display.tables.across import gain
from sumbook.display.tables.scores import INTERVALS, ONE_SEED, command_note
from sumbook.display.tables.table import Cell, Cite, Table
from sumbook.experiments.records.systems import System

NOT_RUN = "not run"
Row = dict[str, Cell]


def score_cell(system: System | None, metric: str) -> Cell:
    return system.score("test", metric) if system else NOT_RUN


def gain_cell(better: System | None, worse: System | None, metric: str = "rouge1") -> Cell:
    return gain(better, worse, metric) if better and worse else NOT_RUN


def study_table(
    caption: str,
    columns: list[str],
    rows: list[Row],
    systems: Iterable[System | None],
    metrics: Mapping[str, str],
    wrap: dict[str, int] | None = None,
) -> Table:
    """With the notes that its `systems` call for. None among them stands for a missing run."""
    systems, notes = list(systems), [INTERVALS]
    if any(system and system.budget and len(system.records) == 1 for system in systems):
        notes.append(ONE_SEED)
    if None in systems:
        notes.append(command_note("cpu"))
    better, cite = better_ways(metrics), Cite.of(systems, "test")
    return Table(caption, columns, rows, notes, wrap or {"System": 8}, better, cite=cite)
