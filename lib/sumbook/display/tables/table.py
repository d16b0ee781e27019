"""The one type of table. `web`, `latex` and `plain` write it out. In each, text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from sumbook.display.stages import also_trained_on
from sumbook.display.tables import latex, plain, web
from sumbook.display.tables.cells import Cell, Strong
from sumbook.experiments.records.systems import System
from sumbook.experiments.replication import get_replication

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
        return "\n".join(map(plain.as_aligned, self.parts))

    def markdown(self) -> str:
        return "\n".join(map(plain.as_markdown, self.parts))

    def latex(self) -> str:
        """Needs the booktabs package."""
        return "\n".join(map(latex.as_latex, self.parts))

    def csv(self) -> str:
        return plain.as_csv(self.parts)

    def _repr_html_(self) -> str:
        return "".join(map(web.as_html, self.parts))

    def __repr__(self) -> str:
        return self.markdown()


def together(tables: Sequence[Table]) -> Table:
    """The first table, with the others shown after it."""
    return replace(tables[0], further=[*tables[0].further, *tables[1:]])
