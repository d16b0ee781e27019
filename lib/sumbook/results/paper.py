"""What each paper reports and claims, read from its file in papers/."""

import tomllib
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from sumbook.errors import choose
from sumbook.results.checks import Check, Term, parse
from sumbook.results.record import Values

FOLDER = Path(__file__).parent
Tag = Literal["checked", "secondary"]  # seen in the paper itself, or quoted in a named source


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class PaperTestSet(Entry):
    label: str
    split: str
    protocol: str
    corpora: list[str]
    rows: int | None = None
    hash: str | None = None
    fail_filter: list[int] = []  # the rows, counted from 0, that fail `metrics.passes_filter`


class Selector(Entry):
    """Picks out our runs of one system."""

    chapter: str
    variant: str
    # Values that the recipe must have. Each is exact, or {"above": number, "otherwise": value},
    # where the campaign runs `otherwise` unless the recipe's own value is high enough.
    recipe: Values = {}
    decoding: Values = {}
    title: str = ""  # for a system whose settings are too many to list

    @property
    def label(self) -> str:
        return self.title or describe(self.variant, self.recipe | self.decoding)


class Row(Entry):
    name: str
    ours: str | None = None
    values: list[Decimal]  # so that 17.30 keeps its last digit


class PaperTable(Entry):
    source: str
    tag: Tag
    test_set: str
    metrics: list[str]
    rows: list[Row]


@dataclass(frozen=True)
class Figure:
    """One published number."""

    paper: str
    source: str
    tag: Tag
    test_set: str
    metric: str
    name: str
    ours: Selector | None
    value: Decimal

    def __str__(self) -> str:
        return str(self.value)


class Claim(Entry):
    number: int
    text: str
    checks: list[str] = []  # all must hold
    illustrated_by: str = ""
    needs: str = ""
    judged_on: list[str] = []  # the paper's own list, if empty
    # Where the paper measured the effect on something else: our name of a system, a test set or a
    # TEST_SET.METRIC, and the one that stands for it among the paper's figures.
    in_paper: dict[str, str] = {}
    decided_on: list[str] = []  # if given, no other training corpus can test the claim
    because: str = ""  # why not
    own_question: bool = False  # the book asks it, and the paper is not known to claim it
    note: str = ""

    @property
    def comparisons(self) -> list[Check]:
        return [check for line in self.checks for check in parse(line)]

    @property
    def terms(self) -> list[Term]:
        return [term for check in self.comparisons for term in check.effect.terms]

    @model_validator(mode="after")
    def _one_way_to_judge(self) -> Self:
        if sum(map(bool, [self.checks, self.illustrated_by, self.needs])) != 1:
            raise ValueError(f"claim {self.number} takes one of checks, illustrated_by and needs")
        if bool(self.decided_on) != bool(self.because):
            raise ValueError(f"claim {self.number} takes decided_on and because together")
        return self


class Runs(Entry):
    """Runs that the book shows, though no claim needs them."""

    why: str
    systems: list[str]
    corpus: str | None = None  # to train on, if not the scale's own
    tested_on: str | None = None
    decodings: list[Values] = [{}]
    sizes: list[int] = []  # numbers of training pairs, for a learning curve
    seeds: int = 1
    scales: list[str] = ["cpu", "gpu"]


class Headline(Entry):
    systems: list[str]
    metrics: list[str]


class Paper(Entry):
    chapter: str
    name: str
    order: int = 99  # its place in tables across chapters
    citation: str  # its key in book/refs.bib
    headline: Headline
    judged_on: list[str]
    corpora: dict[str, str]  # how each of our training corpora stands to the paper's
    systems: dict[str, Selector]
    labels: dict[str, str] = {}  # headings for the chapter's own metrics, by regular expression
    tables: list[PaperTable] = []
    claims: list[Claim] = []
    runs: list[Runs] = []
    only_scale: str | None = None  # every scale has this one's recipe, so its runs serve for all

    @property
    def figures(self) -> list[Figure]:
        return [
            Figure(
                paper=self.name,
                source=table.source,
                tag=table.tag,
                test_set=table.test_set,
                metric=metric,
                name=row.name,
                ours=self.systems[row.ours] if row.ours else None,
                value=value,
            )
            for table in self.tables
            for row in table.rows
            for metric, value in zip(table.metrics, row.values, strict=True)
        ]

    def figure(self, term: Term) -> Figure:
        for found in self.figures:
            same = (found.name, found.test_set, found.metric) == (
                term.system,
                term.where,
                term.metric,
            )
            if same:
                return found
        raise ValueError(f"{self.name} has no figure for {term}")

    def selector(self, name: str) -> Selector:
        """One of the `systems`, or a variant written with _ for -."""
        variant = Selector(chapter=self.chapter, variant=name.replace("_", "-"))
        return self.systems.get(name, variant)

    def place(self, variant: str) -> int:
        """Where a variant stands in tables: as in the paper's file, or else last."""
        variants = [selector.variant for selector in self.systems.values()]
        return [*variants, variant].index(variant)

    def corpus_for(self, claim: Claim, scale: str) -> str:
        """Where a claim is judged: on its first corpus or, at the paper's scale, its second."""
        corpora = claim.judged_on or self.judged_on
        return corpora[:2][-1 if scale == "paper" else 0]

    def trained_on(self, corpus: str) -> str:
        return f"{corpus} ({self.corpora.get(corpus, 'not the data of the paper')})"

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        terms = [term for claim in self.claims for term in claim.terms]
        named = [term.system for term in terms if not term.published] + self.headline.systems
        named += [row.ours for table in self.tables for row in table.rows if row.ours]
        named += [name for runs in self.runs for name in runs.systems]
        if unknown := set(named) - set(self.systems):
            raise ValueError(f"not among the systems: {sorted(unknown)}")
        if unknown := {figure.test_set for figure in self.figures} - set(paper_test_sets()):
            raise ValueError(f"not in test_sets.toml: {sorted(unknown)}")
        for term in terms:
            if term.published:
                self.figure(term)
        return self


def chapters() -> list[str]:
    return sorted(file.stem for file in (FOLDER / "papers").glob("*.toml"))


@cache
def all_papers() -> list[Paper]:
    """In the book's order."""
    return sorted(map(load_paper, chapters()), key=lambda paper: paper.order)


@cache
def load_paper(chapter: str) -> Paper:
    file = FOLDER / "papers" / f"{choose('chapter', chapter, chapters())}.toml"
    return parse_paper(chapter, file.read_text(encoding="utf-8"))


def parse_paper(chapter: str, text: str) -> Paper:
    fields = tomllib.loads(text)
    fields["tables"] = tomllib.loads(text, parse_float=Decimal).get("tables", [])
    for system in fields["systems"].values():
        system.setdefault("chapter", chapter)
    return Paper(chapter=chapter, **fields)


@cache
def paper_test_sets() -> dict[str, PaperTestSet]:
    entries = tomllib.loads((FOLDER / "test_sets.toml").read_text(encoding="utf-8"))
    return {name: PaperTestSet(**fields) for name, fields in entries.items()}


def describe(variant: str, settings: dict[str, Any]) -> str:
    """A variant and what was changed about it: "abs, beam=1"."""

    def setting(name: str, value: Any) -> str:
        if isinstance(value, dict) and "above" in value:
            return f"{name}>{value['above']}"
        return f"{name}={str(value).lower() if isinstance(value, bool) else value}"

    return ", ".join([variant, *(setting(name, settings[name]) for name in sorted(settings))])
