"""The runs that may stand in one table: those of one scale and one training corpus."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sumbook.choices import SCALES
from sumbook.errors import choose
from sumbook.experiments.records.record import Record
from sumbook.experiments.records.systems import System, group
from sumbook.papers import get_paper
from sumbook.papers.paper import Paper

NO_RESULT = "Not a result: a smoke run, or a run on the sample, shows only that the code works."


@dataclass(frozen=True)
class ComparableRuns:
    """The runs that may be compared: those of one scale and one training corpus."""

    paper: Paper
    scale: str
    corpus: str
    systems: list[System]  # of every chapter

    @property
    def own(self) -> list[System]:
        """The chapter's systems, in the order of the paper's file. The points of a learning
        curve are left out, as they had less data than the caption says."""
        own = [system for system in self.systems if system.run.chapter == self.paper.chapter]
        own = [system for system in own if "train_rows" not in system.run.overrides] or own
        return sorted(
            own, key=lambda system: row_order(self.paper, system.run.variant, system.label)
        )

    @property
    def is_result(self) -> bool:
        return self.scale != "smoke" and self.corpus != "sample"

    def __str__(self) -> str:
        if not self.is_result:
            return f"{NO_RESULT} Scale {self.scale}, trained on {self.corpus}."
        return f"Scale {self.scale}, trained on {self.paper.trained_on(self.corpus)}."


def comparable_runs(
    chapter: str, records: Iterable[Record], scale: str | None = None, corpus: str | None = None
) -> ComparableRuns:
    """Unless told: the chapter's main corpus if it has runs there, at the largest scale run."""
    paper, records = get_paper(chapter), list(records)
    if scale:
        records = [r for r in records if r.run.scale == choose("scale", scale, SCALES)]
    runs = [record.run for record in records if record.run.chapter == chapter]
    if corpus is None:
        present = sorted({run.corpus for run in runs if run.scale != "smoke"})
        present = present or sorted({run.corpus for run in runs})
        corpus = [*(name for name in paper.corpora if name in present), *present, *paper.corpora][0]
    scales = [run.scale for run in runs if run.corpus == corpus]
    scale = choose("scale", scale or max(scales, key=SCALES.index, default="cpu"), SCALES)
    chosen = (r for r in records if (r.run.scale, r.run.corpus) == (scale, corpus))
    return ComparableRuns(paper, scale, corpus, group(chosen))


def row_order(paper: Paper, variant: str, name: str) -> tuple[int, str]:
    """Rows go by variant and then by name, with beam=2 before beam=10."""
    return paper.place(variant), re.sub(r"(?<![\d.])\d+", lambda n: n[0].zfill(12), name)
