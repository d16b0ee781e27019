"""Which columns hold the text, and its summary or label."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from sumbook.errors import UserError, did_you_mean

SOURCES = ("source", "article", "document", "text", "review", "src", "body", "content")
REFERENCES = ("targets", "references", "summaries")
LABELS = ("label", "labels", "sentiment")
TARGETS = ("target", "highlights", "summary", "title", "headline", "abstract", "tgt", "reference")
TARGETS_OR_LABELS = (*TARGETS, *REFERENCES, *LABELS)
SPLIT = "split"

Columns = tuple[str, ...]  # the text's, then each target's, in their `plain` form


def plain(name: str) -> str:
    return " ".join(name.replace("\ufeff", "").casefold().split())


@dataclass(frozen=True)
class Wanted:
    """What the user says of the columns."""

    source: str | None = None
    targets: Sequence[str] = ()
    lists: str | None = None  # what a list of summaries holds

    def choices(self, header: Sequence[str]) -> list[Columns]:
        names, named = {plain(name) for name in header}, tuple(map(plain, self.targets))
        sources = [plain(self.source)] if self.source else SOURCES
        targets = [named] if named else [(name,) for name in TARGETS_OR_LABELS]
        return [
            (source, *chosen)
            for source, chosen in itertools.product(sources, targets)
            if source not in chosen and {source, *chosen} <= names
        ]

    def among(self, header: Sequence[str], place: str) -> Columns:
        if len(choices := self.choices(header)) == 1:
            return choices[0]
        advice = "with --source-column and --target-column"
        if choices:
            either = " or ".join(map("/".join, choices))
            raise UserError(f"{place}: the columns could be {either}. Choose {advice}.")
        names = [plain(name) for name in header]
        for name in filter(None, [self.source, *self.targets]):
            if plain(name) not in names:
                hint = did_you_mean(name, names)
                raise UserError(f"{place}: no column {name!r}.{hint} Found: {listed(header)}.")
        raise UserError(
            f"{place}: found no column of texts beside one of summaries or labels, among "
            f"{listed(header)}. Name them {advice}. A table needs a header, such as text,title."
        )


def positions(columns: Columns, names: list[str], place: str) -> list[int]:
    for name in columns:
        if name not in names:
            raise UserError(f"{place}: {name!r} is missing. Found: {listed(names)}.")
        if names.count(name) > 1:
            raise UserError(f"{place}: two columns are named {name!r}. Rename one.")
    return [names.index(name) for name in columns]


def shown(value: str) -> str:
    return repr(value if len(value) <= 40 else value[:37] + "...")


def listed(names: Sequence[str]) -> str:
    first = ", ".join(map(shown, names[:20])) or "nothing"
    return f"{first}, ..." if len(names) > 20 else first
