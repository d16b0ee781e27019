"""A table as aligned text, Markdown or CSV."""

import csv
import io
import re
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sumbook.display.tables.cells import Cell, as_text
from sumbook.scoring.statistics import Interval

if TYPE_CHECKING:
    from sumbook.display.tables.table import Table


def as_aligned(table: "Table") -> str:
    lines = _lines(table)
    widths = [max(map(len, column)) for column in zip(*lines)]
    grid = "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    caption, footnote = (textwrap.fill(text, 100) for text in (table.whole_caption, table.footnote))
    return _paragraphs(caption, grid, footnote)


def as_markdown(table: "Table") -> str:
    grid = [f"| {' | '.join(map(_escaped, line))} |" for line in _lines(table)]
    if grid:
        grid.insert(1, "|" + " --- |" * len(table.columns))
    return _paragraphs(_escaped(table.whole_caption), "\n".join(grid), _escaped(table.footnote))


def as_csv(tables: Sequence["Table"]) -> str:
    """One sheet. An interval takes three columns, and each row carries its table's caption."""
    rows = [
        {key: value for name, cell in row.items() for key, value in _fields(name, cell)}
        | {"Caption": " ".join([table.whole_caption, *table.notes])}
        for table in tables
        for row in table.rows
    ]
    keys = dict.fromkeys(key for row in rows for key in row)
    shown = [name for table in tables for name in table.columns]
    spread = [name + end for name in shown for end in ("", " low", " high")]
    names = list(dict.fromkeys([*(n for n in spread if n in keys or n in shown), *keys]))
    text = io.StringIO()
    lines: list[Sequence[str | float]] = [names, *([row.get(n, "") for n in names] for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(map(_inert, line) for line in lines)
    return text.getvalue()


def _lines(table: "Table") -> list[list[str]]:
    body = [[as_text(row.get(name)) for name in table.columns] for row in table.rows]
    return [table.headings, *body] if body else []


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts)) + "\n"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]|^[#+-]", r"\\\g<0>", " ".join(text.split()))


def _fields(name: str, cell: Cell) -> list[tuple[str, str | float]]:
    if isinstance(cell, Interval):
        parts = {"": cell.score, " low": cell.low, " high": cell.high}
        return [(name + end, round(value, 4)) for end, value in parts.items()]
    return [(name, "" if cell is None else str(cell))]


def _inert(value: str | float) -> str | float:
    """A spreadsheet would run text that starts like a formula. It would also start a new row at a
    lone CR, which `csv` does not always quote."""
    if not isinstance(value, str):
        return value
    text = re.sub(r"\r\n?", "\n", value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
