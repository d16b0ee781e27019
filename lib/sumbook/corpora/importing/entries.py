"""What every kind of file is read into."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sumbook.corpora.importing.columns import LABELS, REFERENCES, Columns
from sumbook.errors import UserError


class Entry(NamedTuple):
    place: str  # the file and line
    source: str
    targets: list[str]  # the summaries or the label, without those that are empty
    split: str | None = None  # what a column of that name says


@dataclass(frozen=True)
class Table:
    about: str  # for the report: what is read, and how
    labelled: bool  # whether its names say that it holds labels
    entries: Iterator[Entry]

    @classmethod
    def of(cls, name: str, columns: Columns, entries: Iterator[Entry], how: str = "") -> "Table":
        about = f"{name} (columns {', '.join(columns.names)}{how})"
        return cls(about, columns.targets[0] in LABELS, entries)


def entry(place: str, columns: Columns, cells: Sequence[object]) -> Entry:
    """From the cells of `columns.names`."""
    targets: list[object] = []
    for name, cell in zip(columns.targets, cells[1:]):
        targets += cell if name in REFERENCES and isinstance(cell, list) else [cell]
    texts = [text for target in targets if (text := text_of(target, place))]
    split = text_of(cells[-1], place) if columns.split else None
    return Entry(place, text_of(cells[0], place), texts, split)


def text_of(cell: object, place: str) -> str:
    """The text of a cell. "NA", "null" and "007" are text like any other."""
    match cell:
        case str():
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
        case list() if all(isinstance(line, str) for line in cell):
            return text_of("\n".join(cell), place)
    raise UserError(f"{place}: expected text, but found a {type(cell).__name__}.")
