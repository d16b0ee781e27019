"""One paper: its model, its variants, and their recipes at each scale.

The recipes are read from NAME.toml. The model is in NAME.py, which is imported only when it is
needed. The file's figures and claims are for `experiments.replication`.
"""

import importlib
import tomllib
from collections.abc import Callable, Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from sumbook.choices import SCALES
from sumbook.errors import UserError, choose
from sumbook.papers.corpus_settings import for_lengths, for_reading
from sumbook.settings import Values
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


class Paper(BaseModel, frozen=True, extra="ignore"):
    chapter: str
    name: str
    order: int = 99  # its place in tables across chapters
    task: Task = "summaries"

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

    @classmethod
    def parse(cls, chapter: str, text: str) -> Self:
        return cls(chapter=chapter, **tomllib.loads(text))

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
