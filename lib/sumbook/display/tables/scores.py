"""Tables of a chapter's scores beside the paper's."""

from collections.abc import Sequence
from dataclasses import replace

from sumbook.display.names import LABELS, name_of
from sumbook.display.published import Records, with_yours
from sumbook.display.tables.cells import Name
from sumbook.display.tables.score_rows import ScoreRow, paper_figures, score_table
from sumbook.display.tables.table import Table, together
from sumbook.errors import UserError, choose
from sumbook.experiments.records.comparable import ComparableRuns, and_larger_scales, row_order
from sumbook.experiments.records.systems import select
from sumbook.papers.claims import paper_test_sets

LONG = 8  # rows. A longer table folds those whose settings were changed.


def results_table(
    chapter: str,
    records: Records = None,
    *,
    metrics: Sequence[str] | None = None,
    tested_on: str | None = None,
    split: str = "test",
    scale: str | None = None,
    corpus: str | None = None,
    variants: Sequence[str] | None = None,
    show: Sequence[str] | None = None,
    paper_test_set: str | None = None,
) -> Table:
    """A chapter's systems, and the others in the paper's tables, on one test set. Unless a `scale`
    is named, runs at other scales follow in further tables.

    `variants` leaves out all others. `show` names the rows in plain view, as in "abs" or
    "abs, beam=1", and the rest are folded. `paper_test_set` picks among the sets of test_sets.toml
    on which the paper gives a metric.
    """
    split = choose("split", split, ("test", "valid", "train"))
    tables: list[Table] = []
    for at in and_larger_scales(chapter, with_yours(records), scale, corpus):
        on, first = tested_on or at.corpus, not tables
        wanted = _checked(at, metrics, on, split) if first else metrics or at.paper.main_metrics
        if paper_test_set and first:
            _require_alike(paper_test_set, on, split)
        rows = score_rows(at, wanted, on, split, paper_test_set)
        rows = [row for row in rows if variants is None or row.variant in variants]
        if first:
            tables.append(_table(at, rows, on, split, wanted, show))
        elif rows := [row for row in rows if row.has(split, wanted)]:
            tables.append(_table(at, rows, on, split, wanted, None))
    return together(tables)


def score_rows(
    at: ComparableRuns,
    metrics: Sequence[str],
    tested_on: str,
    split: str = "test",
    paper_test_set: str | None = None,
) -> list[ScoreRow]:
    """A row for each system that we ran, or for which the paper gives a figure."""
    chapter, figures = at.paper.chapter, []
    if at.is_result and at.corpus in at.paper.corpora:
        figures = paper_figures(at.paper, metrics, tested_on, split, paper_test_set)
    rows: dict[object, ScoreRow] = {}
    for figure in figures:
        system = select(at.systems, figure.ours, tested_on) if figure.ours else None
        name = name_of(system or figure.ours, chapter) if figure.ours else Name(figure.name)
        row = ScoreRow(name, system, [], figure.ours)
        rows.setdefault(id(system) if system else name, row).figures.append(figure)
    for system in at.own:
        row = ScoreRow(name_of(system, chapter), system, [])
        if system.tested_on == tested_on and row.has(split, metrics):
            rows.setdefault(id(system), row)
    return sorted(rows.values(), key=lambda row: row_order(at.paper, row.variant, row.name))


def command_note(scale: str, chapter: str | None = None) -> str:
    only = f" --chapter {chapter}" if chapter else ""
    return f"The command for what is not run is “sumbook campaign --scale {scale}{only}”."


def _table(
    at: ComparableRuns,
    rows: list[ScoreRow],
    tested_on: str,
    split: str,
    metrics: Sequence[str],
    show: Sequence[str] | None,
) -> Table:
    def is_folded(row: ScoreRow) -> bool:
        if row.system and row.system.yours:
            return False
        if show is not None:
            has_own_title = bool(row.system and row.system.selector.title)  # such as a control
            return row.name not in show and (has_own_title or row.name.code not in show)
        run = row.system.run if row.system else None
        return len(rows) > LONG and bool(run and (run.overrides or run.decoding))

    caption = f"{at} Scored on the {split} split of {tested_on}." if rows else f"{at} No runs yet."
    table = score_table(at.paper, caption, sorted(rows, key=is_folded), split, metrics)
    notes = []
    if any(system.tested_on == tested_on for system in at.learning_curve_points):
        notes.append("Runs on part of the corpus are in the closing chapter's learning curves.")
    if any(row.selector and not row.system for row in rows):
        notes.append("“Not run”: the paper scored this system on this test set, and we have not.")
    if not rows and at.is_result and at.corpus in at.paper.corpora:
        notes.append(command_note(at.scale, at.paper.chapter))
    return replace(table, notes=[*table.notes, *notes], folded=sum(map(is_folded, rows)))


def _checked(
    at: ComparableRuns, metrics: Sequence[str] | None, tested_on: str, split: str
) -> Sequence[str]:
    if metrics is None:
        return at.paper.main_metrics
    records = [system.records[0] for system in at.own if system.tested_on == tested_on]
    if scored := {name for record in records for name in record.scores.get(split, {})}:
        known = {*scored, *LABELS, "perplexity", *(figure.metric for figure in at.paper.figures)}
        metrics = [choose("metric", metric, sorted(known)) for metric in metrics]
    return list(dict.fromkeys(metrics))


def _require_alike(paper_test_set: str, tested_on: str, split: str) -> None:
    theirs = paper_test_sets()[choose("test set", paper_test_set, paper_test_sets())]
    if theirs.split != split:
        raise UserError(f"Our {split} scores cannot stand beside a paper's {theirs.split} scores.")
    if tested_on not in theirs.corpora:
        raise UserError(f"Scores on {tested_on} cannot stand beside those on {theirs.label}.")
