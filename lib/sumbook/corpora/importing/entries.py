"""What every kind of file is read into."""

import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from sumbook.corpora.importing import lists
from sumbook.corpora.importing.columns import LABELS, Wanted, plain, positions
from sumbook.errors import UserError
from sumbook.usertext.controls import without_controls

Cells = tuple[str, tuple[str, ...], Sequence[Any]]  # a row's place, names and values
ROWS_AHEAD = 100  # that decide what a column's lists hold


class Entry(NamedTuple):
    place: str  # the file and line
    source: str
    targets: list[str]  # the summaries or the label, without those that are empty
    others: Sequence[tuple[str, str]] = ()  # the name and the cell of each other column


@dataclass(frozen=True)
class InputTable:
    name: str
    labelled: bool  # whether its names say that it holds labels
    entries: Iterator[Entry]
    others: Sequence[str] = ()  # the columns that hold neither the text nor its target
    how: str = ""  # it is read

    @property
    def about(self) -> str:
        return f"{self.name} ({self.how})" if self.how else self.name

    @classmethod
    def of(cls, name: str, rows: Iterator[Cells], wanted: Wanted, how: str = "") -> "InputTable":
        """The first row decides the columns, and every row must have them."""
        if not (ahead := list(itertools.islice(rows, ROWS_AHEAD))):
            raise UserError(f"{name} has no rows.")
        columns = wanted.among(ahead[0][1], ahead[0][0])

        def chosen(place: str, names: tuple[str, ...], cells: Sequence[Any]) -> list[Any]:
            return [cells[index] for index in positions(columns, _plain(names), place)]

        def readings(place: str, rows: list[list[Any]]) -> list[str | None]:
            texts, *targets = zip(*rows)
            each = zip(columns[1:], targets)
            held = (lists.in_targets(column, cells, wanted.lists, place) for column, cells in each)
            return [lists.in_texts(texts), *held]

        decided = readings(name, [chosen(*row) for row in ahead])

        def entry(place: str, names: tuple[str, ...], cells: Sequence[Any]) -> Entry:
            source, *targets = found = chosen(place, names, cells)
            if any(isinstance(cell, list) and not held for cell, held in zip(found, decided)):
                decided[:] = [old or new for old, new in zip(decided, readings(place, [found]))]
            summaries = []
            for cell, held in zip(targets, decided[1:]):
                several = cell if held == lists.REFERENCES and isinstance(cell, list) else [cell]
                summaries += [text for each in several if (text := text_of(each, place, held))]
            rest = (pair for pair in zip(_plain(names), cells) if pair[0] not in columns)
            return Entry(place, text_of(source, place, decided[0]), summaries, list(_flat(rest)))

        how += "".join(f"; lists under {c} are {held}" for c, held in zip(columns, decided) if held)
        how = f"texts from {columns[0]!r}, targets from {', '.join(map(repr, columns[1:]))}{how}"
        entries = itertools.starmap(entry, itertools.chain(ahead, rows))
        others = [column for column, _ in entry(*ahead[0]).others if column]
        return cls(name, columns[1] in LABELS, entries, others, how)


@lru_cache(64)
def _plain(names: tuple[str, ...]) -> list[str]:
    return [plain(name) for name in names]


def _flat(pairs: Iterable[tuple[str, Any]], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A member of a nested object is a column too, such as meta.split."""
    for name, cell in pairs:
        if isinstance(cell, tuple | dict):
            members = cell.items() if isinstance(cell, dict) else cell
            yield from _flat(((plain(n), value) for n, value in members), f"{prefix}{name}.")
        else:
            yield prefix + name, "" if cell is None else str(cell).strip()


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
        case list() if lists.holds_text(cell):
            return text_of(lists.joined(cell, reading), place)
    raise UserError(f"{place}: expected text, but found a {type(cell).__name__}.")
