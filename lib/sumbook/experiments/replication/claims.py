"""What a paper reports and claims, and which of our runs answer to it."""

import tomllib
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, model_validator

from sumbook.experiments.replication.checks import Check, Term, parse
from sumbook.settings import Values

Tag = Literal["checked", "secondary"]  # seen in the paper itself, or quoted in a named source


class PaperTestSet(BaseModel, frozen=True, extra="forbid"):
    label: str
    split: str
    protocol: str
    corpora: list[str]
    rows: int | None = None
    hash: str | None = None
    fail_filter: list[int] = []  # the rows, counted from 0, that fail `metrics.passes_filter`


class Selector(BaseModel, frozen=True, extra="forbid"):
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


class Row(BaseModel, frozen=True, extra="forbid"):
    name: str
    ours: str | None = None
    values: list[Decimal]  # so that 17.30 keeps its last digit


class PaperTable(BaseModel, frozen=True, extra="forbid"):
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


class Claim(BaseModel, frozen=True, extra="forbid"):
    number: int
    text: str
    checks: list[str] = []  # all must hold. The first is always plotted.
    illustrated_by: str = ""  # the heading of the chapter's section that has the examples
    needs: str = ""  # what a test would take, if we have none
    found: str = ""  # one sentence on the book's runs, with fields for `prose.Facts` to fill
    rests_on: list[str] = []  # the verdicts and checks without which that sentence is false
    judged_on: list[str] = []  # the paper's own list, if empty
    # Where the paper measured the effect on something else: our name of a system, a test set or a
    # TEST_SET.METRIC, and the one that stands for it among the paper's figures.
    in_paper: dict[str, str] = {}
    decided_on: list[str] = []  # if given, no other training corpus can test the claim
    because: str = ""  # why not
    seeds: int = 3  # that the campaign runs of each model. The second arm has at most two.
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
        if sum(map(bool, (self.checks, self.needs, self.illustrated_by))) != 1:
            raise ValueError(f"claim {self.number} takes one of checks, needs and illustrated_by")
        if bool(self.decided_on) != bool(self.because):
            raise ValueError(f"claim {self.number} takes decided_on and because together")
        return self


class Runs(BaseModel, frozen=True, extra="forbid"):
    """Runs that the book shows, though no claim needs them."""

    why: str
    systems: list[str]
    corpus: str | None = None  # to train on, if not the scale's own
    tested_on: str | None = None
    decodings: list[Values] = [{}]
    sizes: list[int] = []  # numbers of training pairs, for a learning curve
    seeds: int = 1
    scales: list[str] = ["cpu"]


@cache
def paper_test_sets() -> dict[str, PaperTestSet]:
    entries = tomllib.loads(Path(__file__).with_name("test_sets.toml").read_text(encoding="utf-8"))
    return {name: PaperTestSet(**fields) for name, fields in entries.items()}


def describe(variant: str, settings: dict[str, Any]) -> str:
    """A variant and what was changed about it: "abs, beam=1"."""

    def setting(name: str, value: Any) -> str:
        if isinstance(value, dict) and "above" in value:
            return f"{name}>{value['above']}"
        value = list(value) if isinstance(value, tuple) else value  # as a record holds it
        return f"{name}={str(value).lower() if isinstance(value, bool) else value}"

    return ", ".join([variant, *(setting(name, settings[name]) for name in sorted(settings))])
