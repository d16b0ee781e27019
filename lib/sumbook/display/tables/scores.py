"""Tables of our scores beside the papers'."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sumbook.choices import SCALES
from sumbook.display.blocks import Blocks
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.table import Cell, Table
from sumbook.errors import UserError, choose
from sumbook.experiments.records.comparable import comparable_runs, row_order
from sumbook.experiments.records.metrics import FILTERED, is_filtered
from sumbook.experiments.records.systems import System, common_signature, select
from sumbook.papers import chapters, get_paper
from sumbook.papers.checks import ROUGE
from sumbook.papers.claims import Figure, Selector, paper_test_sets
from sumbook.papers.paper import Paper
from sumbook.scoring.protocols import PROTOCOLS

LABELS = {
    "bleu": "BLEU",
    "copy_rate": "Copied %",
    "repetition_rate": "Repeated %",
    "unknown_rate": "Unknown %",
    "length": "Words",
    "loss": "Loss in nats",
    "train_loss": "Training loss",
    "valid_loss": "Validation loss",
    **{metric: f"ROUGE-{metric[-1]}" for metric in ROUGE},
    **{f"{metric}_recall": f"ROUGE-{metric[-1]} recall" for metric in ROUGE},
    **{metric + FILTERED: f"ROUGE-{metric[-1]}, filtered" for metric in ROUGE},
}


def command_note(scale: str, chapter: str | None = None) -> str:
    only = f" --chapter {chapter}" if chapter else ""
    return f"The command for what is not run is “sumbook campaign --scale {scale}{only}”."


def metric_label(paper: Paper, metric: str) -> str:
    for pattern, label in paper.labels.items():
        if found := re.fullmatch(pattern, metric):
            return found.expand(label)
    return LABELS.get(metric) or metric.replace("_", " ").capitalize()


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
    paper_test_set: str | None = None,
) -> Table:
    """A chapter's systems, and the others in the paper's tables, on one test set.

    `paper_test_set` picks among the sets of test_sets.toml on which the paper gives a metric.
    """
    at = comparable_runs(chapter, published_unless(records), scale, corpus)
    tested_on, split = tested_on or at.corpus, choose("split", split, ("test", "valid", "train"))
    own = [system for system in at.own if system.tested_on == tested_on]
    if metrics is None:
        metrics = at.paper.main_metrics
    elif scored := {name for s in own for name in s.records[0].scores.get(split, {})}:
        known = {*scored, *LABELS, "perplexity", *(figure.metric for figure in at.paper.figures)}
        metrics = [choose("metric", metric, sorted(known)) for metric in metrics]
    metrics = list(dict.fromkeys(metrics))
    if paper_test_set:
        theirs = paper_test_sets()[choose("test set", paper_test_set, paper_test_sets())]
        if theirs.split != split:
            raise UserError(
                f"Our {split} scores cannot stand beside a paper's {theirs.split} scores."
            )
        if tested_on not in theirs.corpora:
            raise UserError(f"Scores on {tested_on} cannot stand beside those on {theirs.label}.")

    figures = []
    if at.is_result and at.corpus in at.paper.corpora:
        figures = _figures(at.paper, metrics, tested_on, split, paper_test_set)
    lines: dict[object, _Line] = {}
    for figure in figures:
        system = select(at.systems, figure.ours, tested_on) if figure.ours else None
        name = _name(figure.ours, chapter) if figure.ours else figure.name
        lines.setdefault(id(system) if system else name, _Line(name, system, [], figure.ours))
        lines[id(system) if system else name].figures.append(figure)
    for system in own:
        if any(system.has(split, metric) for metric in metrics):
            lines.setdefault(id(system), _Line(system.label, system, [], None))
    shown = [line for line in lines.values() if variants is None or line.variant in variants]
    shown.sort(key=lambda line: row_order(at.paper, line.variant, line.name))

    caption = f"{at} Scored on the {split} split of {tested_on}."
    table = _table(at.paper, caption if shown else f"{at} No runs yet.", shown, split, metrics)
    absent = not shown or any(line.selector and not line.system for line in shown)
    if absent and at.is_result and at.corpus in at.paper.corpora:
        table.notes.append(command_note(at.scale, chapter))
    return replace(table, cite=[chapter])


def headline_table(records: Records = None, scale: str | None = None) -> Blocks:
    return Blocks(headline_tables(records, scale))


def headline_tables(
    records: Records = None, scale: str | None = None, shown: Sequence[str] = ()
) -> list[Table]:
    """Each chapter's main models: a table for each scale, and for each kind of score. `shown`
    names other metrics than the papers' own."""
    records = published_unless(records)
    kinds: dict[tuple[str, ...], list[Paper]] = {}
    for paper in sorted(map(get_paper, chapters()), key=lambda paper: paper.order):
        kinds.setdefault((paper.judged_on[0], *paper.main_metrics), []).append(paper)

    tables = []
    for (corpus, *metrics), papers in sorted(kinds.items(), key=lambda kind: -len(kind[1])):
        for each in [choose("scale", scale, SCALES[1:])] if scale else SCALES[1:]:
            at = comparable_runs(papers[0].chapter, records, each, corpus)
            lines = []
            for paper in papers:
                figures = _figures(paper, metrics, corpus, "test", None)
                for selector in (paper.systems[name] for name in paper.main_systems):
                    theirs = [figure for figure in figures if figure.ours == selector]
                    system = select(at.systems, selector, corpus)
                    lines.append(_Line(f"{paper.name}: {selector.label}", system, theirs, selector))
            if any(line.system for line in lines):
                tables.append(_table(at.paper, str(at), lines, "test", shown or metrics))
    return tables or [Table("No results are published yet.", [], [])]


@dataclass(frozen=True)
class _Line:
    name: str
    system: System | None
    figures: list[Figure]
    selector: Selector | None

    @property
    def variant(self) -> str:
        if self.system:
            return self.system.run.variant
        return self.selector.variant if self.selector else self.name


def _name(selector: Selector, chapter: str) -> str:
    return selector.label + ("" if selector.chapter == chapter else f" ({selector.chapter})")


def _figures(
    paper: Paper, metrics: Sequence[str], tested_on: str, split: str, wanted: str | None
) -> list[Figure]:
    """The paper's figures, then those that others give for its models. One test set a metric."""
    others = [get_paper(chapter) for chapter in chapters() if chapter != paper.chapter]
    quoted = [f for p in others for f in p.figures if f.ours in paper.systems.values()]
    found = []
    for metric in metrics:
        fitting = [
            figure
            for figure in paper.figures + quoted
            if figure.metric == metric
            and wanted in (None, figure.test_set)
            and (theirs := paper_test_sets()[figure.test_set]).split == split
            and tested_on in theirs.corpora
        ]
        found += [figure for figure in fitting if figure.test_set == fitting[0].test_set]
    return found


def _table(
    paper: Paper, caption: str, lines: Sequence[_Line], split: str, metrics: Sequence[str]
) -> Table:
    names = [line.name for line in lines]
    rows: list[dict[str, Cell]] = []
    for line in lines:
        records = line.system.records if line.system else ()
        twin = f" (record {records[0].id})" if records and names.count(line.name) > 1 else ""
        seeds = str(len(records)) if line.system and line.system.run.kind == "neural" else None
        absent = "not run" if line.selector else None
        rows.append({"System": line.name + twin, "Seeds": seeds if records else absent})
        rows[-1]["Records"] = " ".join(record.id for record in records)

    our_columns, their_columns, notes = [], [], []
    for metric in metrics:
        label = metric_label(paper, metric)
        our_columns.append(label)
        scored = [
            (row, line.system)
            for row, line in zip(rows, lines)
            if line.system and line.system.has(split, metric)
        ]
        ours = scored[0][1].records[0].splits[split] if scored else None
        if ours:
            shared = common_signature([system for _, system in scored], split, metric)
            for row, system in scored:
                row |= {label: system.score(split, metric), f"{label} signature": shared}
            notes.append("Ours have 95% intervals, over rows and over any seeds.")
            if metric in ROUGE and (rules := PROTOCOLS.get(ours.protocol)):
                limit = f"at {rules.byte_limit} bytes" if rules.byte_limit else "at full length"
                notes.append(f"ROUGE is {rules.statistic.replace('f1', 'F1')} {limit}.")
            if is_filtered(metric):
                kept = len(scored[0][1].measures(split, metric)[0].rows)
                notes.append(
                    f"Filtered: the {kept:,} of the {ours.test_set.rows:,} rows that pass the "
                    "filter of length and overlap by which Rush et al. chose their training pairs."
                )

        published = [
            (row, figure)
            for row, line in zip(rows, lines)
            for figure in [f for f in line.figures if f.metric == metric][:1]
        ]
        if not published:
            continue
        theirs = paper_test_sets()[published[0][1].test_set]
        if ours and ours.protocol not in (theirs.protocol, "perplexity"):
            continue
        other_rows = ours.test_set.hash != theirs.hash if ours else theirs.hash is None
        column = f"Paper {label.replace('ROUGE', 'R')}" + "†" * other_rows
        their_columns.append(column)
        for row, figure in published:
            source = f"{figure.paper}, {figure.source}"
            row |= {column: str(figure), f"{column} source": f"{source} ({figure.tag})"}
        notes.append(sources_note([(str(row["System"]), figure) for row, figure in published]))
        if other_rows:
            notes.append(f"† On {theirs.label}: not what we score, so do not subtract.")

    columns = ["System", "Seeds", *our_columns, *their_columns]
    return Table(caption, columns, rows, list(dict.fromkeys(notes)), wrap={"System": 9})


def sources_note(published: Sequence[tuple[str, Figure]]) -> str:
    """Which table each figure of a column is from."""
    rows: dict[str, list[str]] = {}
    for name, figure in published:
        rows.setdefault(f"{figure.paper}, {figure.source}", []).append(name.split(": ")[-1])
    if len(rows) == 1:
        return f"Published figures: {next(iter(rows))}."
    parts = [f"{source} ({' / '.join(names)})" for source, names in rows.items()]
    return f"Published figures: {'; '.join(parts)}."
