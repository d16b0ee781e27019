"""Drawing a chapter's figures from a reader's own runs.

`attention` and each page's `your_` functions take the runs that trained a network, one for each
variant, with the chapter's headline variant first. Each draws from the first whose model has the
part that the figure shows, and yields nothing if none has.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sumbook.display.blocks import labelled
from sumbook.display.figures.alignments import alignment_figure
from sumbook.display.figures.stories import Study, forced, shown_texts
from sumbook.experiments.records.record import Record
from sumbook.experiments.runs.writer import Writer
from sumbook.papers import get_paper

Runs = Sequence[Record]
Figures = Iterator[Any]


def attention(runs: Runs) -> Figures:
    for run, writer in first_that(runs, _attends):
        yield from_run(run, alignment_figure(writer, ""))


def from_run(run: Record, figure: Any) -> Any:
    return labelled(f"From your {run.run.variant}, seed {run.run.seed}.", figure)


def first_that(runs: Runs, fits: Callable[[Writer], bool]) -> Iterator[tuple[Record, Writer]]:
    for run in runs:
        if fits(writer := Writer.load(run.folder, "cpu")):
            yield run, writer
            return


def _attends(writer: Writer) -> bool:
    batch = forced(writer, writer.read(shown_texts()[0]), [])
    return writer.network.read(batch).scores is not None


def studies_of(runs: Runs, variants: list[str], study: Callable[[Writer], Any]) -> list[Study]:
    """For a figure that compares variants: a study of each, or none if one did not run."""
    named = {get_paper(run.run.chapter).base_of(run.run.variant): run for run in runs}
    if not named.keys() >= set(variants):
        return []
    return [Study.of(named[v], study(Writer.load(named[v].folder, "cpu"))) for v in variants]
