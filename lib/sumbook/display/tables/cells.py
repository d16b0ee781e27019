"""What a table's cell can hold, and each kind as plain text."""

from dataclasses import dataclass
from typing import Self

from sumbook.experiments.replication.claims import Figure
from sumbook.scoring.statistics import Interval


class Name(str):
    """A system. The string itself is its name in a CSV file. People are shown `readable`, and
    then `code`: the variant with any changed settings."""

    readable: str
    code: str

    def __new__(cls, name: str, readable: str = "", code: str = "") -> Self:
        self = super().__new__(cls, name)
        self.readable, self.code = readable or name, code
        return self


@dataclass(frozen=True)
class Strong:
    text: str

    def __str__(self) -> str:
        return self.text


Cell = str | Interval | Figure | Strong | None


def as_text(cell: Cell) -> str:
    if isinstance(cell, Interval):
        return f"{cell.score:z.2f} ({span(cell)})"
    if isinstance(cell, Name):
        return f"{cell.readable} ({cell.code})" if cell.code else cell.readable
    return "–" if cell is None else str(cell)


def span(interval: Interval) -> str:
    between = " to " if interval.low < 0 else "–"
    return f"{interval.low:z.2f}{between}{interval.high:z.2f}"
