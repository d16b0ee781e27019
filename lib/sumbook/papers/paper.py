"""What every paper's file provides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import PositiveInt
from torch import nn

from sumbook.choices import SCALES
from sumbook.corpora.kinds import corpus_kind, known_as
from sumbook.corpora.store import SAMPLE, Task
from sumbook.errors import UserError, choose
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.settings import TrainingSettings

Changes = Mapping[str, object]


class Recipe(TrainingSettings):
    """Everything that decides a run, but for its corpus and seed."""

    train_rows: PositiveInt | None = None
    """Train on only the first rows of the training split."""
    valid_rows: PositiveInt | None = 2000
    """Validate on only the first rows of the validation split."""
    test_rows: PositiveInt | None = None
    """Test on only the first rows. For smoke runs alone: a result keeps every test row."""


@dataclass(frozen=True)
class Paper:
    name: str
    recipe: type[Recipe]
    build: Callable[[Any, Vocabulary], nn.Module]
    variants: Mapping[str, Changes]
    headline: str
    scales: Mapping[str, Changes]
    corpora: Mapping[str, str]  # the default for each scale but smoke
    # By (scale, variant) or, to hold on one corpus alone, by (scale, variant, corpus).
    exceptions: Mapping[tuple[str, ...], Changes] = field(default_factory=dict)
    baselines: tuple[str, ...] = ()
    pretrained: Mapping[str, Changes] = field(default_factory=dict)  # run only if asked for by name
    task: Task = "summaries"
    # Given a corpus, a scale and that scale's settings.
    for_corpus: Callable[[str, str, Changes], Changes] = field(default=lambda *given: {})

    @property
    def systems(self) -> list[str]:
        return [*self.variants, *self.baselines]

    def default_corpus(self, scale: str) -> str:
        return self.corpora.get(choose("scale", scale, SCALES), SAMPLE)

    def recipe_for(
        self, variant: str, scale: str, corpus: str | None = None, overrides: Changes | None = None
    ) -> Any:
        """The scale's settings, then the corpus's, the variant's and the user's. Later ones win."""
        choose("variant", variant, [*self.systems, *self.pretrained])
        corpus = corpus or self.default_corpus(scale)
        overrides = dict(overrides or {})
        if "epochs" in overrides:  # or the scale's budget in examples would silently outrank it
            overrides.setdefault("examples", None)
        usual = self.scales[choose("scale", scale, SCALES)]
        values = {
            **usual,
            **self.for_corpus(corpus, scale, usual),
            **self.variants.get(variant, {}),
            **self.exceptions.get((scale, variant), {}),
            **self.exceptions.get((scale, variant, known_as(corpus) or corpus), {}),
        }
        if variant in self.pretrained:
            values = dict(self.pretrained[variant])
            if lengths := corpus_kind(corpus).lengths:  # a token may be several of its subwords
                values["max_length"] = min(2 * lengths.longest, 1000)
        recipe = self.recipe.checked({**values, **overrides})
        if recipe.test_rows and scale != "smoke":
            raise UserError("test_rows is for the smoke scale: a result keeps every test row.")
        return recipe
