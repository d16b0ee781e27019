"""Which columns hold the text, its summary or label, and its split."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sumbook.corpora.importing.split_names import split_called, words_of
from sumbook.errors import UserError, did_you_mean

SOURCES = ("source", "article", "document", "text", "review", "src", "body", "content")
REFERENCES = ("targets", "references", "summaries")
LABELS = ("label", "labels", "sentiment")
TARGETS = ("target", "highlights", "summary", "title", "headline", "abstract", "tgt")
TARGETS_OR_LABELS = (*TARGETS, *REFERENCES, *LABELS)
# If several pairs of columns would do, and only one of them is here, it is taken.
USUAL = {
    *(("source", name) for name in ("target", "targets")),
    *(("article", name) for name in ("highlights", "abstract")),
    *(("text", name) for name in ("title", "headline", "summary", "label")),
    ("document", "summary"),
}
SPLIT = "split"
SUBSETS = ("set", "subset", "partition")  # which may hold something other than splits


def plain(name: str) -> str:
    return " ".join(name.replace("\ufeff", "").casefold().split())


class Columns(NamedTuple):
    """Names in their `plain` form."""

    source: str
    targets: tuple[str, ...]
    split: str | None

    @property
    def names(self) -> list[str]:
        return [self.source, *self.targets, *filter(None, [self.split])]

    def positions(self, header: Sequence[str], place: str) -> list[int]:
        names = [plain(name) for name in header]
        for name in self.names:
            if name not in names:
                raise UserError(f"{place}: {name!r} is missing. Found: {_listed(header)}.")
            if names.count(name) > 1:
                raise UserError(f"{place}: two columns are named {name!r}. Rename one.")
        return [names.index(name) for name in self.names]


@dataclass(frozen=True)
class Wanted:
    """The columns that the user named."""

    source: str | None = None
    targets: Sequence[str] = ()
    split: bool = True  # whether to look for a column of splits

    def pairs(self, header: Sequence[str]) -> list[tuple[str, tuple[str, ...]]]:
        """Each (source, targets) that a header offers."""
        names, named = {plain(name) for name in header}, tuple(map(plain, self.targets))
        sources = [plain(self.source)] if self.source else SOURCES
        targets = [named] if named else [(name,) for name in TARGETS_OR_LABELS]
        found = [
            (source, chosen)
            for source, chosen in itertools.product(sources, targets)
            if source not in chosen and {source, *chosen} <= names
        ]
        usual = [(source, chosen) for source, chosen in found if (source, *chosen) in USUAL]
        return usual or found

    def among(self, header: Sequence[str], first: Sequence[object], place: str) -> Columns:
        """`first` is the first row."""
        names = [plain(name) for name in header]
        pairs = self.pairs(header)
        if len(pairs) == 1:
            source, targets = pairs[0]
            others = {n: cell for n, cell in zip(names, first) if n not in (source, *targets)}
            return Columns(source, targets, _split_column(others, place) if self.split else None)
        advice = "with --source-column and --target-column"
        if pairs:
            either = " or ".join(f"{source}/{'+'.join(targets)}" for source, targets in pairs)
            raise UserError(f"{place}: the columns could be {either}. Choose {advice}.")
        for name in filter(None, [self.source, *self.targets]):
            if plain(name) not in names:
                hint = did_you_mean(name, names)
                raise UserError(f"{place}: no column {name!r}.{hint} Found: {_listed(header)}.")
        raise UserError(
            f"{place}: found no column of texts beside one of summaries or labels, among "
            f"{_listed(header)}. Name them {advice}. A table needs a header, such as text,title."
        )


def _split_column(first: dict[str, object], place: str) -> str | None:
    """It is known by its name or, under any name, by its first cell."""
    if SPLIT in first:
        return SPLIT
    found = [
        name
        for name, cell in first.items()
        if words_of(name)[-1:] == [SPLIT]
        or flagged_split(name)
        or (name in SUBSETS and cell in ("", None))
        or (isinstance(cell, str) and len(cell) < 30 and split_called(cell))
    ]
    if len(found) > 1:
        raise UserError(
            f"{place}: each of the columns {_listed(found)} may give a row's split. Name the "
            f"right one {SPLIT!r} or, to ignore them all, add --split train."
        )
    return found[0] if found else None


def flagged_split(column: str) -> str | None:
    """The split that a column such as is_test marks, by true or false."""
    return split_called(column[2:]) if column.startswith("is") else None


def shown(value: str) -> str:
    return repr(value if len(value) <= 40 else value[:37] + "...")


def _listed(header: Sequence[str]) -> str:
    names = ", ".join(map(shown, header[:20])) or "nothing"
    return f"{names}, ..." if len(header) > 20 else names
