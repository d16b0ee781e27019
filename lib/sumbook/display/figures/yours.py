"""The chapters' figures, drawn from a reader's own runs.

Each function takes the runs that trained a network, one for each variant, with the chapter's
headline variant first. It draws from the first whose model has the part that the figure shows, and
yields nothing if none has.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sumbook.display.blocks import labelled
from sumbook.display.figures import alignments, encoders, hierarchy, probes
from sumbook.display.figures.beams import beam_figure
from sumbook.display.figures.extracts import Extracts
from sumbook.display.figures.pointers import switch_figure
from sumbook.display.figures.reviews import saliency_figure
from sumbook.display.figures.stored import Study
from sumbook.display.figures.stories import forced, shown_texts
from sumbook.display.tables.examples import sample_rows
from sumbook.experiments.records.record import Record
from sumbook.experiments.runs.reader import Reader
from sumbook.experiments.runs.writer import Writer
from sumbook.experiments.studies.lopyrev2015 import can_probe
from sumbook.nn.attention import HierarchicalScore
from sumbook.papers import get_paper

Runs = Sequence[Record]
Figures = Iterator[Any]


def attention(runs: Runs) -> Figures:
    for run, writer in _first(runs, _attends):
        yield _from(run, alignments.alignment_figure(writer, ""))


def beam(runs: Runs) -> Figures:
    writing = [run for run in runs if run.outputs()]
    for run, writer in _first(writing, lambda writer: writer.recipe.recombine > 0):
        yield _from(run, beam_figure(writer))


def four_encoders(runs: Runs) -> Figures:
    if studies := _studies(runs, list(encoders.ENCODERS), encoders.expectation_study):
        yield labelled("From your runs.", encoders.encoders_figure(studies))


def positions(runs: Runs) -> Figures:
    if studies := _studies(runs, list(alignments.POSITIONS), alignments.attention_study):
        yield labelled("From your runs.", alignments.positions_figure(studies))


def switch(runs: Runs) -> Figures:
    for run, writer in _first(runs, lambda writer: writer.network.switch is not None):
        yield _from(run, switch_figure(writer))


def sentences(runs: Runs) -> Figures:
    """A model that reads one sentence has none to choose between."""

    def chooses(writer: Writer) -> bool:
        two_levels = any(isinstance(part, HierarchicalScore) for part in writer.network.modules())
        return two_levels and writer.recipe.sentences != 1

    for run, writer in _first(runs, chooses):
        study = Study.of(run, hierarchy.sentence_study(writer))
        yield _from(run, hierarchy.hierarchy_figure(study))


def attention_units(runs: Runs) -> Figures:
    for run, writer in _first(runs, lambda writer: can_probe(writer.network)):
        story = sample_rows()[2]["source"]
        yield _from(run, probes.probe_table(writer, story, ["wants", "supplies", "crossed"]))
        if classes := run.run.notes.get("attention_units"):  # none, with too little text to tag
            yield _from(run, probes.unit_explorer(writer, classes))
            yield _from(run, probes.unit_figure(run))


def saliency(runs: Runs) -> Figures:
    for run in runs[:1]:
        yield _from(run, saliency_figure(Reader.load(run.folder, "cpu")))


def extract_sizes(runs: Runs) -> Figures:
    for run in runs[:1]:
        yield _from(run, Extracts([run]).size_figure())


def _from(run: Record, figure: Any) -> Any:
    return labelled(f"From your {run.run.variant}, seed {run.run.seed}.", figure)


def _first(runs: Runs, fits: Callable[[Writer], bool]) -> Iterator[tuple[Record, Writer]]:
    for run in runs:
        if fits(writer := Writer.load(run.folder, "cpu")):
            yield run, writer
            return


def _attends(writer: Writer) -> bool:
    batch = forced(writer, writer.read(shown_texts()[0]), [])
    return writer.network.read(batch).scores is not None


def _studies(runs: Runs, variants: list[str], study: Callable[[Writer], Any]) -> list[Study]:
    """For a figure that compares variants: a study of each, or none if one did not run."""
    named = {get_paper(run.run.chapter).base_of(run.run.variant): run for run in runs}
    if not named.keys() >= set(variants):
        return []
    return [Study.of(named[v], study(Writer.load(named[v].folder, "cpu"))) for v in variants]
