"""One record that the book should have, and whether a published one will do."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from urllib.parse import quote

from sumbook.corpora.kinds import corpus_kind
from sumbook.experiments.records.identity import (
    AFTER_TRAINING,
    FITTED,
    PLACE,
    fingerprint,
    setting_differences,
)
from sumbook.experiments.records.record import Record, Values
from sumbook.experiments.replication.claims import describe
from sumbook.papers import get_paper


@dataclass(frozen=True)
class PlannedRun:
    """A training run or, given `tested_on`, a further decoding of one."""

    chapter: str
    scale: str
    corpus: str
    variant: str
    seed: int = 1
    overrides: Values = field(default_factory=dict)
    tested_on: str | None = None
    decoding: Values = field(default_factory=dict)
    why: str = ""
    test: bool = True  # False for a tuning run

    @classmethod
    def of(cls, record: Record, why: str = "") -> "PlannedRun":
        run = record.run
        on = record.tested_on if run.trained else None
        where = run.chapter, run.scale, run.corpus, run.variant
        return cls(*where, run.seed, run.overrides, on, run.decoding, why)

    @cached_property
    def name(self) -> str:
        """It tells planned runs apart, and reads as the record's place in book/results."""
        last = f"seed{self.seed}"
        if self.tested_on and (self.tested_on != self.corpus or not self.decoding):
            last += f"-on-{self.tested_on}"
        parts = [describe(self.variant, self.overrides), describe(last, self.decoding)]
        path = "/".join([self.chapter, self.scale, self.corpus, *parts])
        return quote(path.replace(", ", "+"), safe="/+=")

    @cached_property
    def recipe(self) -> Any:
        """The training run's recipe, as the code now has it."""
        paper = get_paper(self.chapter)
        return paper.recipe_for(self.variant, self.scale, corpus_kind(self.corpus), self.overrides)

    @cached_property
    def training(self) -> Values:
        """The settings that decide the weights."""
        return dict(self.recipe.model_dump(exclude=AFTER_TRAINING))

    @cached_property
    def folder_name(self) -> str:
        """A changed recipe gets a new folder, so that no old checkpoint is taken up."""
        recipe = fingerprint(self.recipe.model_dump(exclude_defaults=True), self.name)
        return f"{self.chapter}/{self.variant}-seed{self.seed}-{recipe}"

    @property
    def is_baseline(self) -> bool:
        return self.variant in get_paper(self.chapter).baselines

    @property
    def is_pretrained(self) -> bool:
        return self.variant not in get_paper(self.chapter).variants_and_baselines

    @cached_property
    def parent(self) -> "PlannedRun | None":
        """The run whose model this one uses: the one it decodes, or one that trains alike."""
        if self.tested_on:
            return replace(self, tested_on=None, decoding={})
        if self.is_baseline or self.is_pretrained:
            return None
        for variant in get_paper(self.chapter).variants:
            other = replace(self, variant=variant)
            if other.training == self.training:
                return other if variant != self.variant else None
        return None

    def normal(self) -> "PlannedRun":
        """Without the settings that change nothing, as a record would describe it."""
        usual = replace(self, overrides={}).recipe
        overrides = {k: v for k, v in self.recipe if v != getattr(usual, k)}
        decoded = self.recipe.changed(self.decoding)
        decoding = {k: v for k, v in decoded if v != getattr(self.recipe, k)}
        on = self.tested_on or self.corpus
        again = on if decoding or on != self.corpus else None
        return replace(self, overrides=overrides, decoding=decoding, tested_on=again)

    def describes(self, record: Record) -> bool:
        """Whether the record has today's recipe. A field that it lacks counts at its default."""
        wanted, free = self.recipe.changed(self.decoding), set(FITTED)
        if self.tested_on and corpus_kind(self.tested_on).protocol == "duc":
            free |= {"min_length", "max_length"}  # both follow from duc_length
        return _same_but_for(free, wanted, record)

    def trains_as(self, record: Record) -> bool:
        """Whether the record's network is the one that this run would train."""
        return _same_but_for(AFTER_TRAINING, self.recipe, record)


def _same_but_for(free: set[str], recipe: Any, record: Record) -> bool:
    run = record.run
    if run.recipe.get("start_from") and recipe.start_from:  # a record names weights, not a folder
        free = free | {"start_from"}
    return not setting_differences(run.chapter, run.recipe, recipe.model_dump(mode="json"), free)


class Published:
    """The book's records, by the name of their `PlannedRun`."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.records = {PlannedRun.of(record).name: record for record in records}

    def current(self, planned: PlannedRun) -> Record | None:
        """The run's record, unless its recipe is outdated, or the model that it decodes or that it
        started from."""
        record = self.records.get(planned.name)
        if record is None or not planned.describes(record):
            return None
        if planned.tested_on and planned.parent:
            trained = self.current(planned.parent)
            return record if trained and trained.run.weights == record.run.weights else None
        if start := record.run.notes.get("started_from"):
            first = PlannedRun(**{name: start[name] for name in PLACE})
            if first.name in self.records and first.name != planned.name:
                trained = self.current(first)
                return record if trained and trained.run.weights == start["weights"] else None
        return record
