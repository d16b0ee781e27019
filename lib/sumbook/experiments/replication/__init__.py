"""What each paper reports and claims, and the runs that test it: the rest of papers/NAME.toml."""

import tomllib
from decimal import Decimal
from functools import cache
from typing import Self

from pydantic import BaseModel, Field, model_validator

from sumbook.experiments.replication.checks import Term
from sumbook.experiments.replication.claims import (
    Claim,
    Figure,
    PaperTable,
    Runs,
    Selector,
    paper_test_sets,
)
from sumbook.papers import all_papers, paper_text
from sumbook.papers.paper import Paper


class Replication(Paper, BaseModel, frozen=True, extra="forbid"):
    """A paper, with all that the book needs in order to judge it and to show it."""

    citation: str  # its key in book/refs.bib
    colour: str | None = Field(None, pattern="^#[0-9a-f]{6}$")  # of its headline variant
    main_systems: list[str]  # those in the tables across chapters
    main_metrics: list[str]
    judged_on: list[str]
    second_arm: str | None = None  # the corpus on which the cpu scale has the paper's own model
    corpora: dict[str, str]  # how each of our training corpora stands to the paper's
    systems: dict[str, Selector]
    names: dict[str, str] = {}  # what a reader is told that each variant is
    labels: dict[str, str] = {}  # headings for the chapter's own metrics, by regular expression
    tables: list[PaperTable] = []
    claims: list[Claim] = []
    runs: list[Runs] = []

    @classmethod
    def parse(cls, chapter: str, text: str) -> Self:
        fields = tomllib.loads(text)
        fields["tables"] = tomllib.loads(text, parse_float=Decimal).get("tables", [])
        for system in fields["systems"].values():
            system.setdefault("chapter", chapter)
        return cls(chapter=chapter, **fields)

    @property
    def main_system(self) -> Selector:
        return self.systems[self.main_systems[0]]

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
            if Term(found.name, found.test_set, found.metric, published=True) == term:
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

    def corpora_for(self, claim: Claim) -> list[str]:
        """The training corpora on which a claim gets a verdict."""
        return claim.judged_on or [*self.judged_on, *filter(None, [self.second_arm])]

    def in_second_arm(self, claim: Claim) -> bool:
        """Whether the second arm can test the claim again, after its first corpus."""
        can_decide = not claim.decided_on or self.second_arm in claim.decided_on
        return bool(claim.checks) and can_decide and self.second_arm in self.corpora_for(claim)[1:]

    def corpus_for(self, claim: Claim, scale: str) -> str:
        """Where a claim is judged: on its first corpus or, at a scale for a GPU, its second."""
        return self.corpora_for(claim)[:2][-1 if scale in ("gpu", "paper") else 0]

    def trained_on(self, corpus: str) -> str:
        return f"{corpus} ({self.corpora.get(corpus, 'not the data of the paper')})"

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        terms = [term for claim in self.claims for term in claim.terms]
        named = [term.system for term in terms if not term.published] + self.main_systems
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


@cache
def get_replication(chapter: str) -> Replication:
    return Replication.parse(chapter, paper_text(chapter))


def all_replications() -> list[Replication]:
    """In the book's order."""
    return [get_replication(paper.chapter) for paper in all_papers()]
