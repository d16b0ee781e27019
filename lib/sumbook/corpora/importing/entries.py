"""What every kind of file is read into."""

import contextlib
import itertools
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sumbook.corpora.importing import lists
from sumbook.corpora.importing.columns import LABELS, Columns
from sumbook.errors import UserError
from sumbook.usertext.controls import without_controls

Cells = tuple[str, Sequence[object]]  # a row's place, and its cells under `Columns.names`
ROWS_AHEAD = 100  # that decide what a column's lists hold


class Entry(NamedTuple):
    place: str  # the file and line
    source: str
    targets: list[str]  # the summaries or the label, without those that are empty
    split: str = ""  # its cell in the column of splits


@dataclass(frozen=True)
class InputTable:
    name: str
    labelled: bool  # whether its names say that it holds labels
    entries: Iterator[Entry]
    split_column: str | None = None
    how: str = ""  # it is read

    @property
    def about(self) -> str:
        return f"{self.name} ({self.how})" if self.how else self.name

    @classmethod
    def of(cls, name: str, columns: Columns, rows: Iterator[Cells], how: str = "") -> "InputTable":
        ahead = list(itertools.islice(rows, ROWS_AHEAD))
        readings = lists.readings(columns.names, [cells for _, cells in ahead])
        how += "".join(f"; lists under {column} are {held}" for column, held in readings.items())
        entries = (_entry(*row, columns, readings) for row in itertools.chain(ahead, rows))
        how = f"columns {', '.join(columns.names)}{how}"
        return cls(name, columns.targets[0] in LABELS, entries, columns.split, how)


def _entry(place: str, cells: Sequence[object], columns: Columns, how: dict[str, str]) -> Entry:
    targets = []
    for name, cell in zip(columns.targets, cells[1:]):
        reading = how.get(name, lists.SEVERAL if name in lists.PLURALS else None)
        several = cell if reading == lists.SEVERAL and isinstance(cell, list) else [cell]
        targets += [text for each in several if (text := text_of(each, place, reading))]
    split = text_of(cells[-1], place) if columns.split else ""
    return Entry(place, text_of(cells[0], place, how.get(columns.source)), targets, split)


def text_of(cell: object, place: str, reading: str | None = None) -> str:
    """The text of a cell. "NA", "null" and "007" are text like any other."""
    match cell:
        case str():
            if "\x1b" in cell:  # saved from a terminal
                cell = without_controls(cell)
            if not cell.isascii():
                cell = unicodedata.normalize("NFC", cell).lstrip("\ufeff")  # files joined by `cat`
                try:
                    cell.encode()
                except UnicodeEncodeError:
                    raise UserError(f"{place}: an escape holds half of a character.") from None
            return cell.replace("\r\n", "\n").replace("\r", "\n").strip()
        case None:
            return ""
        case int() | float():
            return str(cell) if cell == cell else ""  # NaN marks an empty cell
        case list():
            with contextlib.suppress(TypeError):  # it holds something else
                return text_of(lists.joined(cell, reading), place)
    raise UserError(f"{place}: expected text, but found a {type(cell).__name__}.")
