"""One paper: its model, recipes, published figures and claims.

All but the model are read from NAME.toml. The model is in NAME.py, which is imported only when it
is needed, so that tables and verdicts need no PyTorch.
"""

import importlib
import tomllib
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from sumbook.choices import SCALES
from sumbook.errors import UserError, choose
from sumbook.papers.checks import Term
from sumbook.papers.claims import (
    Claim,
    Figure,
    PaperTable,
    Runs,
    Selector,
    Values,
    paper_test_sets,
)
from sumbook.papers.corpus_settings import for_lengths, for_reading
from sumbook.text.corpus_kind import CorpusKind, Genre, Task


class RecipeException(BaseModel, frozen=True, extra="forbid"):
    """Settings for some runs alone. A condition that is left out holds for all."""

    scales: list[str] = []
    variants: list[str] = []
    corpora: list[str] = []
    genre: Genre | None = None
    recipe: Values

    def applies(self, scale: str, variant: str, corpus: CorpusKind) -> bool:
        lists = (self.scales, scale), (self.variants, variant), (self.corpora, corpus.known_as)
        listed = all(not names or name in names for names, name in lists)
        return listed and self.genre in (None, corpus.genre)


class Paper(BaseModel, frozen=True, extra="forbid"):
    chapter: str
    name: str
    order: int = 99  # its place in tables across chapters
    citation: str  # its key in book/refs.bib
    task: Task = "summaries"
    colour: str | None = Field(
        None, pattern="^#[0-9a-f]{6}$"
    )  # of its headline variant, in figures

    headline: str  # the variant that stands for the paper
    shared: Values = Field({}, alias="recipe")
    scales: dict[str, Values]  # SCALE-small, if it is there, takes SCALE's place on a small corpus
    variants: dict[str, Values]
    exceptions: list[RecipeException] = []
    baselines: list[str] = []
    only_when_named: list[str] = []  # variants that "all" leaves out
    pretrained: dict[str, Values] = {}  # run only if asked for by name
    default_corpora: dict[str, str]  # for each scale but smoke
    opening: Literal["sentences", "paragraphs"] = "sentences"  # how a long text's start is cut
    only_scale: str | None = None  # every scale has this one's recipe, so its runs serve for all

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
    def parse(cls, chapter: str, text: str) -> "Paper":
        fields = tomllib.loads(text)
        fields["tables"] = tomllib.loads(text, parse_float=Decimal).get("tables", [])
        for system in fields["systems"].values():
            system.setdefault("chapter", chapter)
        return cls(chapter=chapter, **fields)

    @property
    def build(self) -> Callable[..., Any]:
        """The function from a recipe and a vocabulary to the model."""
        return importlib.import_module(f"{__package__}.{self.chapter}").build

    @property
    def recipe(self) -> Any:
        """The class of its recipes."""
        return importlib.import_module(f"{__package__}.{self.chapter}").Recipe

    @property
    def variants_and_baselines(self) -> list[str]:
        return [*self.variants, *self.baselines]

    @property
    def run_by_default(self) -> list[str]:
        return [name for name in self.variants_and_baselines if name not in self.only_when_named]

    @property
    def main_system(self) -> Selector:
        return self.systems[self.main_systems[0]]

    def base_of(self, variant: str) -> str:
        """The variant whose recipe a run has. A reader's own is named [BASE+]MODULE:FUNCTION."""
        if "+" in variant:
            return variant.partition("+")[0]
        return self.headline if ":" in variant else variant

    def default_corpus(self, scale: str) -> str:
        return self.default_corpora.get(choose("scale", scale, SCALES), "sample")

    def recipe_for(
        self,
        variant: str,
        scale: str,
        corpus: CorpusKind | None = None,
        overrides: Mapping[str, object] | None = None,
        recipe_class: Any = None,
    ) -> Any:
        """The settings of the paper's file, fitted to the corpus, and then the user's. A
        reader's `recipe_class` may have more settings than the paper's."""
        choose("variant", variant, [*self.variants_and_baselines, *self.pretrained])
        table = choose("scale", scale, SCALES)
        if corpus and corpus.small and f"{scale}-small" in self.scales:
            table = f"{scale}-small"
        usual = self.shared | self.scales[table]
        values = usual | self.variants.get(variant, {})
        if corpus is None:  # the scale's own, for which the file was written
            corpus = CorpusKind(known_as=self.default_corpus(scale))
        elif self.task == "summaries":
            values |= for_reading(corpus, usual, self.opening)
        for exception in self.exceptions:
            if exception.applies(table, variant, corpus):
                values |= exception.recipe
        if self.task == "summaries":
            values |= for_lengths(corpus, usual, scale)

        if variant in self.pretrained:
            values = dict(self.pretrained[variant])
            if corpus.lengths:  # a token may be several of its subwords
                values["max_length"] = min(2 * corpus.lengths.longest, 1000)
        if overrides and "epochs" in overrides:  # or a budget in examples would outrank it
            values["examples"] = None
        recipe = (recipe_class or self.recipe).checked({**values, **(overrides or {})})
        if recipe.test_rows and scale != "smoke":
            raise UserError("test_rows is for the smoke scale: a result keeps every test row.")
        return recipe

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

    def corpora_for(self, claim: Claim) -> list[str]:
        """The training corpora on which a claim gets a verdict."""
        return claim.judged_on or [*self.judged_on, *filter(None, [self.second_arm])]

    def in_second_arm(self, claim: Claim) -> bool:
        """Whether the second arm can test the claim."""
        can_decide = not claim.decided_on or self.second_arm in claim.decided_on
        return bool(claim.checks) and can_decide and self.second_arm in self.corpora_for(claim)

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
