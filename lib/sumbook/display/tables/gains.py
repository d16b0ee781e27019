"""What a change is worth in ROUGE-1: an idea, the small-data changes, a start, a budget."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from sumbook.display.names import name_of
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.across import scored, second_arm_runs, summarizer_runs, summarizers
from sumbook.display.tables.scores import record_ids
from sumbook.display.tables.study import Row, gain_cell, score_cell, study_table
from sumbook.display.tables.table import Table
from sumbook.experiments.records.comparable import ComparableRuns
from sumbook.experiments.records.systems import System
from sumbook.papers.claims import Selector

Change = tuple[Selector, Selector]  # the systems before and after it


def ladder(ideas: Mapping[str, tuple[str, str]], records: Records = None) -> Table:
    """Each idea comes with the chapter and the variant that add it to the one before."""
    at = summarizer_runs(published_unless(records))
    rungs = [Selector(chapter=chapter, variant=variant) for chapter, variant in ideas.values()]
    systems = [scored(at, rung) for rung in rungs]
    rows: list[Row] = [
        {"Adds": idea, "ROUGE-1": score_cell(system, "rouge1"), "System": name_of(rung)}
        | {"Records": record_ids(system)}
        for idea, rung, system in zip(ideas, rungs, systems)
    ]
    for row, (was, now) in zip(rows[1:], pairwise(systems)):
        row |= {"Gain": gain_cell(now, was), "Records": record_ids(now, was)}
    columns, wrap = ["Adds", "Gain", "ROUGE-1", "System"], {"Adds": 7, "System": 9}
    return study_table(str(at), columns, rows, systems, {"ROUGE-1": "rouge1"}, wrap)


def controls(records: Records = None) -> Table:
    """Each summarizer without the changes for little data, and with them."""
    at = summarizer_runs(published_unless(records))
    changes = [(control, _plain(control)) for control in _named("control")]
    return _before_and_after(at, ("Without the changes", "With them"), changes)


def starts(records: Records = None) -> Table:
    """The controls that attend by a dot product, with their keys as they are and scaled."""
    at = summarizer_runs(published_unless(records))
    papers = [paper for paper in summarizers() if "unscaled" in paper.systems]
    changes = [(paper.systems["unscaled"], paper.systems["control"]) for paper in papers]
    return _before_and_after(at, ("Plain start", "Scaled start"), changes)


def budgets(records: Records = None) -> Table:
    """Each paper's model in the second arm, at its usual budget and at twice that."""
    at = second_arm_runs(published_unless(records))
    changes = [(_plain(doubled), doubled) for doubled in _named("two_passes")]
    return _before_and_after(at, ("One pass", "Two passes"), changes)


def _before_and_after(
    at: ComparableRuns, headings: Sequence[str], changes: Iterable[Change]
) -> Table:
    rows: list[Row] = []
    used: list[System | None] = []
    for before, after in changes:
        was, now = scored(at, before), scored(at, after)
        row: Row = {"System": name_of(_plain(after)), "Gain": gain_cell(now, was)}
        row |= {heading: score_cell(each, "rouge1") for heading, each in zip(headings, (was, now))}
        rows.append(row | {"Records": record_ids(was, now)})
        used += [was, now]
    caption = f"{at} ROUGE-1 F1 on the test split."
    metrics = dict.fromkeys(headings, "rouge1")
    return study_table(caption, ["System", *headings, "Gain"], rows, used, metrics)


def _named(name: str) -> list[Selector]:
    """The system of this name, from each paper that has one."""
    return [paper.systems[name] for paper in summarizers() if name in paper.systems]


def _plain(selector: Selector) -> Selector:
    return Selector(chapter=selector.chapter, variant=selector.variant)
