"""Every chapter's main systems, in full and in one narrow table."""

from dataclasses import dataclass
from operator import sub

from sumbook.choices import SCALES
from sumbook.display.names import metric_label, name_of
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.cells import Cell, Name
from sumbook.display.tables.scores import (
    ScoreRow,
    paper_figures,
    score_table,
    sources_note,
    with_baselines,
)
from sumbook.display.tables.table import Cite, Table, together
from sumbook.errors import choose
from sumbook.experiments.records.comparable import ComparableRuns, comparable_runs
from sumbook.experiments.records.systems import System, common_signature, select
from sumbook.experiments.replication import Replication, all_replications
from sumbook.scoring.effects import effect
from sumbook.scoring.statistics import Interval

NOTHING = Table("No results are published yet.", [], [])


@dataclass(frozen=True)
class Headline:
    """The main systems of the papers that share a corpus and metrics, at one scale."""

    at: ComparableRuns
    rows: list[ScoreRow]

    def table(self) -> Table:
        paper = self.at.paper
        return score_table(paper, str(self.at), self.rows, "test", paper.main_metrics)


def headlines(records: Records = None, scale: str | None = None) -> list[Headline]:
    """Those that have any run. The largest group of papers is first, at its smallest scale."""
    records = published_unless(records)
    kinds: dict[tuple[str, ...], list[Replication]] = {}
    for paper in all_replications():
        kinds.setdefault((paper.judged_on[0], *paper.main_metrics), []).append(paper)
    found = []
    for (corpus, *_), papers in sorted(kinds.items(), key=lambda kind: -len(kind[1])):
        for each in [choose("scale", scale, SCALES[1:])] if scale else SCALES[1:]:
            ran_on = {r.run.corpus for r in records if r.run.scale == each}
            for name in dict.fromkeys([corpus, papers[0].default_corpus(each)]):
                if name in ran_on:
                    at = comparable_runs(papers[0].chapter, records, each, name)
                    rows = [row for paper in papers for row in _rows(paper, at)]
                    found.append(Headline(at, with_baselines(rows, at.to_beat(name))))
    return [headline for headline in found if any(row.system for row in headline.rows)]


def headline_table(records: Records = None, scale: str | None = None) -> Table:
    return together([headline.table() for headline in headlines(records, scale)] or [NOTHING])


def summary_table(records: Records = None, scale: str | None = None) -> Table:
    """One score for each main system that has run. Its CSV holds all of `headline_table`."""
    rows: list[dict[str, Cell]] = []
    captions, systems, quoted = [], [], []
    found = headlines(records, scale)
    for headline in found:
        at, full = headline.at, headline.table()
        metric = at.paper.main_metrics[0]
        label = metric_label(at.paper, metric)
        captions.append(
            f"{label} is at scale {at.scale}, trained on {at.paper.trained_on(at.corpus)}."
        )
        is_repeat = at is not next(each.at for each in found if each.at.paper is at.paper)
        for row, cells in zip(headline.rows, full.rows):
            if not row.system:
                continue
            name, figure = row.name, row.published(metric)
            if is_repeat:
                name = Name(name, f"{name.readable}, {at.scale} on {at.corpus}", name.code)
            ours = row.system.score("test", metric)
            rows.append({**cells, "System": name, "Score": label, "Ours": ours, "Paper": figure})
            systems.append(row.system)
            quoted += [(name, figure)] if figure else []
    if not rows:
        return NOTHING
    notes = ["Brackets hold 95% intervals.", *([sources_note(quoted)] if quoted else [])]
    columns, wrap = ["System", "Score", "Ours", "Paper"], {"System": 11, "Score": 5}
    cite = Cite.of(systems, "test")
    return Table(" ".join(captions), columns, rows, notes, wrap, {"Ours": "higher"}, cite=cite)


def _rows(paper: Replication, at: ComparableRuns) -> list[ScoreRow]:
    figures = paper_figures(paper, paper.main_metrics, at.corpus)
    rows = []
    for selector in (paper.systems[name] for name in paper.main_systems):
        name = name_of(selector)
        name = Name(f"{paper.name}: {selector.label}", name.readable, name.code)
        theirs = [figure for figure in figures if figure.ours == selector]
        rows.append(ScoreRow(name, select(at.systems, selector, at.corpus), theirs, selector))
    return rows


def gain(better: System, worse: System, metric: str = "rouge1") -> Interval:
    """On the test split, paired row by row."""
    common_signature([better, worse], "test", metric)
    return effect([system.seeds("test", metric) for system in (better, worse)], sub).interval
