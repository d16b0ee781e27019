"""The split of each row of a table: by a column of splits, or else by the table's file."""

import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sumbook.corpora.importing.columns import SPLIT, listed, plain, shown
from sumbook.corpora.importing.entries import Entry, InputTable
from sumbook.corpora.importing.files import FileSplit
from sumbook.corpora.importing.labels import label_of
from sumbook.corpora.importing.split_names import hinted_at, split_called, words_of
from sumbook.errors import UserError, did_you_mean

SUSPECT_NAMES = {"set", "subset", "partition", "fold", "kfold", "cv"}
MOST_VALUES, LONGEST_VALUE = 20, 30  # of a column of splits


@dataclass(frozen=True)
class SplitFlags:
    """What the user says of the splits."""

    every_row: str | None = None
    named: Mapping[str, Sequence[str]] = field(default_factory=dict)  # files, or `column`'s values
    column: str | None = None
    ignored: Sequence[str] = ()  # columns


class RowSplits:
    def __init__(self, table: InputTable, file: FileSplit, flags: SplitFlags):
        self.table, self.file, self.flags = table, file, flags
        self.ignored = set(map(plain, flags.ignored))
        column = plain(flags.column or SPLIT)
        is_read = column in table.others and column not in self.ignored and not flags.every_row
        self.column = column if is_read else None
        if flags.column and not is_read:
            raise UserError(
                f"{table.name}: no column {flags.column!r} to take the splits from."
                f"{did_you_mean(column, table.others)} Its others are {listed(table.others)}."
            )
        if not (flags.every_row or self.column or file.split):
            raise UserError(file.question)
        named = flags.named if flags.column else {}
        self.values = {label_of(value): split for split in named for value in named[split]}
        if any(self.values[label_of(v)] != split for split in named for v in named[split]):
            raise UserError(f"A value of the column {column!r} is given for two splits.")
        self.seen: dict[str, dict[str, str]] = defaultdict(dict)  # others' cells, by their words

    def of(self, entry: Entry) -> str:
        if self.flags.every_row:
            return self.flags.every_row
        split = self._in_column(entry, self.column) if self.column else str(self.file.split)
        if split == "train":
            if not entry.targets and split_called(entry.source) in ("valid", "test"):
                raise UserError(
                    f"{entry.place}: {shown(entry.source)} may be the heading of held-out rows. "
                    "Save each split as a file of its own, or delete that row."
                )
            self._note_others(entry)
        return split

    def _in_column(self, entry: Entry, column: str) -> str:
        cell = " ".join(cell for name, cell in entry.others if name == column)
        if not (split := self.values.get(label_of(cell)) or split_called(cell)):
            flag = "" if self.flags.column else f"--split-column {shlex.quote(column)} and "
            value = shlex.quote(cell[:LONGEST_VALUE])
            raise UserError(
                f"{entry.place}: which split is {shown(cell)}, in the column {column!r}? Add "
                f"{flag}one of --train {value}, --valid {value} or --test {value}. If the column "
                f"holds no splits, give --ignore-column {shlex.quote(column)} instead."
            )
        if split == "train" and self.file.hints and "train" not in self.file.hints:
            raise UserError(
                f"{entry.place}: the column {column!r} says train, but the file seems to be held "
                f"out. Rename the file, or add --ignore-column {shlex.quote(column)}."
            )
        return split

    def _note_others(self, entry: Entry) -> None:
        for name, cell in entry.others:
            seen, cell = self.seen[name], cell if len(cell) <= LONGEST_VALUE else "..."
            if cell not in seen.values() and (len(seen) <= MOST_VALUES or split_called(cell)):
                seen.setdefault(" ".join(words_of(cell)) or cell, cell)

    def require_no_other_column(self) -> None:
        """Refuse to train on rows that a column which was not read might hold out."""
        for name, seen in self.seen.items():
            values = list(seen.values())
            if name not in (self.column, *self.ignored) and _may_hold_out(name, values):
                flag = shlex.quote(name)
                raise UserError(
                    f"{self.table.name}: the column {name!r} may give the splits. It holds "
                    f"{listed(values)}. If it does, add --split-column {flag}, and name any value "
                    "that is not train, valid or test with --train VALUE, --valid VALUE or --test "
                    f"VALUE. If it does not, add --ignore-column {flag}."
                )


def _may_hold_out(name: str, values: list[str]) -> bool:
    if all(hinted_at(value) == {"train"} for value in values):
        return False
    by_name = "split" in name or hinted_at(name) or not SUSPECT_NAMES.isdisjoint(words_of(name))
    by_value = map(hinted_at if len(values) <= MOST_VALUES else split_called, values)
    return bool(by_name or any(by_value)) or {"tr", "te"} <= set(map(str.lower, values))
