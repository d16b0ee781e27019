"""The one type of table, as text, Markdown, CSV, `web` or `latex`. In each, text stays text."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from sumbook.display.stages import also_trained_on
from sumbook.display.tables import latex, web
from sumbook.display.tables.cells import Cell, Strong, as_text
from sumbook.experiments.records.systems import System
from sumbook.experiments.replication import get_replication
from sumbook.scoring.statistics import Interval

__all__ = ["Better", "Cell", "Cite", "Strong", "Table", "together"]

Better = Literal["higher", "lower"]
ARROWS = {"higher": "↑", "lower": "↓"}


@dataclass(frozen=True)
class Cite:
    """What goes in a table's "Cite this" box, and what its caption must say."""

    chapters: Sequence[str] = ()  # whose papers to cite, beside the book
    records: Sequence[str] = ()
    signatures: Sequence[str] = ()
    corpora: Mapping[str, str] = field(default_factory=dict)  # trained on: each name, in full
    also_trained_on: Sequence[str] = ()

    @classmethod
    def of(cls, systems: Iterable[System | None], *splits: str) -> "Cite | None":
        """For a table of these systems' scores on `splits`. What is no result is not cited."""
        records = [record for system in systems if system for record in system.records]
        if not records or not all(record.run.is_result for record in records):
            return None
        runs = [record.run for record in records if record.run.kind == "neural"]
        return cls(
            list(dict.fromkeys(record.run.chapter for record in records)),
            list(dict.fromkeys(record.id for record in records)),
            list(dict.fromkeys(r.splits[s].signature for r in records for s in splits)),
            {run.corpus: get_replication(run.chapter).trained_on(run.corpus) for run in runs},
            list(dict.fromkeys(fact for run in runs for fact in also_trained_on(run))),
        )


@dataclass(frozen=True)
class Table:
    caption: str
    columns: list[str]
    rows: list[dict[str, Cell]]  # keys beyond `columns`, such as record ids, go into CSV alone
    notes: list[str] = field(default_factory=list)
    wrap: dict[str, int] = field(default_factory=dict)  # columns that wrap: least width, in ems
    better: Mapping[str, Better] = field(default_factory=dict)  # by column
    links: Sequence[str] = ()  # on a web page, where each row's first cell leads
    cite: Cite | None = None
    folded: int = 0  # a web page shows this many of the last rows only on request
    rule_after: int = 0  # in LaTeX, a rule follows this many rows
    further: Sequence["Table"] = ()  # shown after it: the like at other scales, say

    @property
    def parts(self) -> list["Table"]:
        return [self, *(part for table in self.further for part in table.parts)]

    @property
    def whole_caption(self) -> str:
        """The caption, and whatever else the table's models were trained on."""
        cite = self.cite or Cite()
        unsaid = any(f"{name} (" not in self.caption for name in cite.corpora)
        corpora = [f"Training data: {'; '.join(cite.corpora.values())}."] if unsaid else []
        return " ".join([self.caption, *corpora, *cite.also_trained_on])

    @property
    def headings(self) -> list[str]:
        """The columns' names, with arrows that say which way is better."""
        arrows = {name: f" {ARROWS[way]}" for name, way in self.better.items()}
        return [name + arrows.get(name, "") for name in self.columns]

    @property
    def lines(self) -> list[list[str]]:
        """The headings and then each row, as text. A table with no rows has none."""
        body = [[as_text(row.get(name)) for name in self.columns] for row in self.rows]
        return [self.headings, *body] if body else []

    @property
    def footnote(self) -> str:
        ways = dict.fromkeys(self.better[name] for name in self.columns if name in self.better)
        key = [f"{ARROWS[way]} {way.capitalize()} is better." for way in ways if self.rows]
        return " ".join([*key, *self.notes])

    def showing(self, names: Sequence[str]) -> "Table":
        """The rows whose first cells are these come first, and the rest are folded."""
        shown = [row for row in self.rows if row[self.columns[0]] in names]
        rest = [row for row in self.rows if row[self.columns[0]] not in names]
        return replace(self, rows=shown + rest, folded=len(rest))

    def text(self) -> str:
        return "\n".join(map(_aligned, self.parts))

    def markdown(self) -> str:
        return "\n".join(map(_markdown, self.parts))

    def latex(self) -> str:
        """Needs the booktabs package."""
        return "\n".join(map(latex.as_latex, self.parts))

    def csv(self) -> str:
        return _csv(self.parts)

    def _repr_html_(self) -> str:
        return "".join(map(web.as_html, self.parts))

    def __repr__(self) -> str:
        return self.markdown()


def together(tables: Sequence[Table]) -> Table:
    """The first table, with the others shown after it."""
    return replace(tables[0], further=[*tables[0].further, *tables[1:]])


def _aligned(table: Table) -> str:
    lines = table.lines
    widths = [max(map(len, column)) for column in zip(*lines)]
    grid = "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    caption, footnote = (textwrap.fill(text, 100) for text in (table.whole_caption, table.footnote))
    return _paragraphs(caption, grid, footnote)


def _markdown(table: Table) -> str:
    grid = [f"| {' | '.join(map(_escaped, line))} |" for line in table.lines]
    if grid:
        grid.insert(1, "|" + " --- |" * len(table.columns))
    return _paragraphs(_escaped(table.whole_caption), "\n".join(grid), _escaped(table.footnote))


def _csv(tables: Sequence[Table]) -> str:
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
