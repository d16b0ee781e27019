"""The runs that may stand in one table: those of one scale and one training corpus."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sumbook.choices import SCALES
from sumbook.errors import choose
from sumbook.experiments.records.record import Record, is_result
from sumbook.experiments.records.systems import System, group, select
from sumbook.experiments.replication import Replication, get_replication
from sumbook.experiments.replication.claims import Selector
from sumbook.experiments.replication.closing_study import HARDEST, REWARDS_COPYING, copier
from sumbook.paths import RESULTS
from sumbook.settings import Values

NO_RESULT = "Not a result: a smoke run, or a run on the sample, shows only that the code works."


@dataclass(frozen=True)
class ComparableRuns:
    """The runs that may be compared: those of one scale and one training corpus."""

    paper: Replication
    scale: str
    corpus: str
    systems: list[System]  # of every chapter

    @property
    def own(self) -> list[System]:
        """The chapter's systems in the order of the paper's file, without its learning curves."""
        own = [system for system in self._of_chapter if not self._is_on_curve(system)]
        return sorted(
            own or self._of_chapter, key=lambda s: row_order(self.paper, s.run.variant, s.label)
        )

    @property
    def learning_curve_points(self) -> list[System]:
        """Those that `own` leaves out. They had less data than a caption would say."""
        points = list(filter(self._is_on_curve, self._of_chapter))
        return points if len(points) < len(self._of_chapter) else []

    @property
    def is_result(self) -> bool:
        return is_result(self.scale, self.corpus)

    def to_beat(self, tested_on: str, models: Iterable[System] = ()) -> list[System]:
        """The baselines beside which these models belong, whichever chapter ran them: any lead of
        a model's own length, and last the one that is hardest to beat."""
        wanted = []
        if tested_on == REWARDS_COPYING:
            trained = (model for model in models if model.budget and model.has("test", "length"))
            lengths = {round(model.score("test", "length").score) for model in trained}
            wanted += [copier("lead", words) for words in sorted(lengths)]
        wanted += [HARDEST[tested_on]] if tested_on in HARDEST else []
        return [found for each in wanted if (found := select(self.systems, each, tested_on))]

    @property
    def _of_chapter(self) -> list[System]:
        return [s for s in self.systems if s.run.chapter == self.paper.chapter and not s.is_probe]

    def _is_on_curve(self, system: System) -> bool:
        sizes = [size for runs in self.paper.runs for size in runs.sizes]
        return not system.yours and system.run.overrides.get("train_rows") in sizes

    def __str__(self) -> str:
        if not self.is_result:
            return f"{NO_RESULT} Scale {self.scale}, trained on {self.corpus}."
        folders = [record.folder for system in self.systems for record in system.records]
        published = folders and all(folder.is_relative_to(RESULTS) for folder in folders)
        whose = "The book's runs. " if published else ""
        return f"{whose}Scale {self.scale}, trained on {self.paper.trained_on(self.corpus)}."


def comparable_runs(
    chapter: str, records: Iterable[Record], scale: str | None = None, corpus: str | None = None
) -> ComparableRuns:
    """Unless told: the chapter's main corpus if it has runs there, at the smallest real scale
    that has run. So a first run at a larger scale, or a reader's, takes nothing from a page."""
    paper, records = get_replication(chapter), list(records)
    if scale:
        records = [r for r in records if r.run.scale == choose("scale", scale, SCALES)]
    ran = [record for record in records if record.run.chapter == chapter]
    runs = [record.run for record in [r for r in ran if not r.yours] or ran]
    if corpus is None:
        present = sorted({run.corpus for run in runs if run.scale != "smoke"})
        present = present or sorted({run.corpus for run in runs})
        corpus = [*(name for name in paper.corpora if name in present), *present, *paper.corpora][0]
    scales = {run.scale for run in runs if run.corpus == corpus}
    smallest = next((each for each in (*SCALES[1:], SCALES[0]) if each in scales), "cpu")
    scale = choose("scale", scale or smallest, SCALES)
    chosen = (r for r in records if (r.run.scale, r.run.corpus) == (scale, corpus))
    return ComparableRuns(paper, scale, corpus, group(chosen))


def and_larger_scales(
    chapter: str, records: Iterable[Record], scale: str | None = None, corpus: str | None = None
) -> list[ComparableRuns]:
    """The `comparable_runs`, and then those of each other scale, and of each corpus that a reader
    has trained on. A `scale` or `corpus` that is named holds for all."""
    records = list(records)
    first = comparable_runs(chapter, records, scale, corpus)
    others = {
        (SCALES.index(run.scale), run.corpus)
        for record in records
        if (run := record.run).chapter == chapter and run.is_result
        if scale in (None, run.scale) and corpus in (None, run.corpus)
        if run.scale != first.scale or (record.yours and run.corpus != first.corpus)
    }
    return [first, *(comparable_runs(chapter, records, SCALES[i], on) for i, on in sorted(others))]


def row_order(paper: Replication, variant: str, name: str) -> tuple[int, str]:
    """Rows go by variant and then by name, with beam=2 before beam=10."""
    return paper.place(variant), re.sub(r"(?<![\d.])\d+", lambda n: n[0].zfill(12), name)


def decoded(at: ComparableRuns, model: Selector, settings: Values) -> System | None:
    """A record lists only the settings that differ from its model's own, so the rest are left out
    of the search for it."""
    if not (usual := select(at.systems, model, at.corpus)):
        return None
    changes = {name: v for name, v in settings.items() if usual.run.settings.get(name) != v}
    return select(at.systems, model.model_copy(update={"decoding": changes}), at.corpus)
