"""A row of scores as data, which figures read too, and the table that such rows make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sumbook.display.names import better_ways, metric_label
from sumbook.display.tables.cells import Cell, Name
from sumbook.display.tables.table import Cite, Table, together
from sumbook.errors import UserError
from sumbook.experiments.records.metrics import is_filtered
from sumbook.experiments.records.systems import System, common_signature
from sumbook.papers import all_papers
from sumbook.papers.checks import ROUGE
from sumbook.papers.claims import Figure, Selector, paper_test_sets
from sumbook.papers.paper import Paper
from sumbook.scoring.protocols import PROTOCOLS

INTERVALS = "Ours have 95% intervals, over rows and over any seeds."
ONE_SEED = "With one seed, the luck of training is judged from other systems' seeds, if any."


@dataclass(frozen=True)
class ScoreRow:
    name: Name
    system: System | None  # our runs of it, if any
    figures: list[Figure]  # what papers give for it
    selector: Selector | None = None  # None for a paper's system that we do not build

    @property
    def variant(self) -> str:
        if self.system:
            return self.system.run.variant
        return self.selector.variant if self.selector else self.name

    def has(self, split: str, metrics: Sequence[str]) -> bool:
        return any(self.system and self.system.has(split, metric) for metric in metrics)

    def published(self, metric: str) -> Figure | None:
        return next((figure for figure in self.figures if figure.metric == metric), None)


def paper_figures(
    paper: Paper,
    metrics: Sequence[str],
    tested_on: str,
    split: str = "test",
    test_set: str | None = None,
) -> list[Figure]:
    """The paper's figures, then those that others give for its models. One test set a metric."""
    others = [other for other in all_papers() if other.chapter != paper.chapter]
    quoted = [f for other in others for f in other.figures if f.ours in paper.systems.values()]
    found = []
    for metric in metrics:
        fitting = [
            figure
            for figure in paper.figures + quoted
            if figure.metric == metric
            and test_set in (None, figure.test_set)
            and (theirs := paper_test_sets()[figure.test_set]).split == split
            and tested_on in theirs.corpora
        ]
        found += [figure for figure in fitting if figure.test_set == fitting[0].test_set]
    return found


def score_table(
    paper: Paper, caption: str, rows: Sequence[ScoreRow], split: str, metrics: Sequence[str]
) -> Table:
    """A reader's run that cannot share a column with the rest follows in a table of its own."""
    rows, apart = _comparable(rows, split, metrics)
    cells = _first_cells(rows)
    ours = {metric_label(paper, metric): metric for metric in metrics}
    theirs, notes = {}, []
    for label, metric in ours.items():
        systems = [row.system for row in rows if row.system and row.has(split, [metric])]
        if systems:
            signature = common_signature(systems, split, metric)
            notes += _how_scored(systems[0], split, metric)
        for row, line in zip(rows, cells):
            if row.system and row.has(split, [metric]):
                line |= {label: row.system.score(split, metric), f"{label} signature": signature}

        published = [(r, line, f) for r, line in zip(rows, cells) if (f := r.published(metric))]
        if not published:
            continue
        their_set = paper_test_sets()[published[0][2].test_set]
        scored = systems[0].records[0].splits[split] if systems else None
        if scored and scored.protocol not in (their_set.protocol, "perplexity"):
            continue
        column = f"Paper {label.replace('ROUGE', 'R')}"
        notes.append(sources_note([(row.name, figure) for row, _, figure in published]))
        if scored.test_set.hash != their_set.hash if scored else their_set.hash is None:
            column += "†"
            notes.append(f"† On {their_set.label}: not what we score, so do not subtract.")
        theirs[column] = metric
        for _, line, figure in published:
            source = f"{figure.paper}, {figure.source} ({figure.tag})"
            line |= {column: figure, f"{column} source": source}

    table = Table(
        caption,
        ["System", "Seeds", *ours, *theirs],
        cells,
        list(dict.fromkeys(notes)),
        wrap={"System": 11},
        better=better_ways(ours),
        cite=Cite.of((row.system for row in rows if row.has(split, metrics)), split),
    )
    if not apart:
        return table
    further = score_table(paper, caption, apart, split, metrics)
    reason = "These runs have another vocabulary or signature, and do not compare with those above."
    return together([table, replace(further, notes=[reason, *further.notes])])


def sources_note(published: Sequence[tuple[Name, Figure]]) -> str:
    """Which table each figure of a column is from."""
    rows: dict[str, dict[str, None]] = {}
    for name, figure in published:
        rows.setdefault(f"{figure.paper}, {figure.source}", {})[name.code or name.readable] = None
    if len(rows) == 1:
        return f"Published figures: {next(iter(rows))}."
    parts = [f"{source} ({' / '.join(names)})" for source, names in rows.items()]
    return f"Published figures: {'; '.join(parts)}."


def record_ids(*systems: System | None) -> str:
    return " ".join(dict.fromkeys(r.id for system in systems if system for r in system.records))


def _first_cells(rows: Sequence[ScoreRow]) -> list[dict[str, Cell]]:
    """Each row's name, seeds and records. Beside a reader's rows, the book's say whose they are."""
    names = [row.name for row in rows]
    beside_yours = any(row.system and row.system.yours for row in rows)
    lines: list[dict[str, Cell]] = []
    for row in rows:
        name, system, seeds = row.name, row.system, "not run" if row.selector else None
        if system:
            seeds = str(len(system.records)) if system.run.kind == "neural" else None
            twin = f" (record {system.records[0].id})" if names.count(name) > 1 else ""
            whose = "The book's: " if beside_yours and not system.yours else ""
            name = Name(name + twin, whose + name.readable + twin, name.code)
        lines.append({"System": name, "Seeds": seeds, "Records": record_ids(system)})
    return lines


def _comparable(
    rows: Sequence[ScoreRow], split: str, metrics: Sequence[str]
) -> tuple[list[ScoreRow], list[ScoreRow]]:
    """The rows that can share columns, and the reader's others."""
    kept = [row.system for row in rows if row.system and not row.system.yours]
    apart = []
    for row in rows:
        if row.system and row.system.yours:
            try:
                for metric in (metric for metric in metrics if row.has(split, [metric])):
                    scored = [system for system in kept if system.has(split, metric)]
                    common_signature([*scored, row.system], split, metric)
                kept.append(row.system)
            except UserError:
                if not kept:  # its own seeds disagree
                    raise
                apart.append(row)
    return [row for row in rows if not any(row is other for other in apart)], apart


def _how_scored(system: System, split: str, metric: str) -> list[str]:
    scored, notes = system.records[0].splits[split], [INTERVALS]
    if metric in ROUGE and (rules := PROTOCOLS.get(scored.protocol)):
        limit = f"at {rules.byte_limit} bytes" if rules.byte_limit else "at full length"
        notes.append(f"ROUGE is {rules.statistic.replace('f1', 'F1')} {limit}.")
    if is_filtered(metric):
        kept = len(system.measures(split, metric)[0].rows)
        notes.append(
            f"Filtered: the {kept:,} of the {scored.test_set.rows:,} rows that pass the "
            "filter of length and overlap by which Rush et al. chose their training pairs."
        )
    return notes
