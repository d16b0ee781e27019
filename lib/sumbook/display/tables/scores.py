"""Tables of a chapter's scores beside the paper's. Figures read their rows too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sumbook.display.judge import agreement_note
from sumbook.display.names import LABELS, better_ways, metric_label, name_of
from sumbook.display.published import Records, with_yours
from sumbook.display.tables.cells import Cell, Name
from sumbook.display.tables.table import Cite, Table, together
from sumbook.errors import UserError, choose
from sumbook.experiments.records.comparable import ComparableRuns, and_larger_scales, row_order
from sumbook.experiments.records.metrics import is_filtered, stored_as
from sumbook.experiments.records.systems import System, common_signature, select
from sumbook.experiments.replication import Replication, all_replications
from sumbook.experiments.replication.checks import ROUGE
from sumbook.experiments.replication.claims import Figure, Selector, paper_test_sets
from sumbook.experiments.replication.closing_study import REWARDS_COPYING
from sumbook.scoring.protocols import PROTOCOLS

INTERVALS = "Ours have 95% intervals, over rows and over any seeds."
BY_TOPIC = "The rows come in {} topics, and the intervals are over those."
ONE_SEED = "With one seed, the luck of training is judged from other systems' seeds, if any."
COPYING_PAYS = "This corpus rewards copying: its pairs were chosen for the words that they share."
LONG = 8  # rows. A longer table folds those whose settings were changed.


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
    paper: Replication,
    metrics: Sequence[str],
    tested_on: str,
    split: str = "test",
    test_set: str | None = None,
) -> list[Figure]:
    """The paper's figures, then those that others give for its models. One test set a metric."""
    others = [other for other in all_replications() if other.chapter != paper.chapter]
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
    paper: Replication, caption: str, rows: Sequence[ScoreRow], split: str, metrics: Sequence[str]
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
        notes.append(str(rules))
    if metric in ROUGE and scored.test_set.corpus == REWARDS_COPYING:
        notes.append(COPYING_PAYS)
    if stored_as(metric) == "contradicted":
        notes.append(agreement_note())
    if (topics := scored.test_set.topics) is not None:
        notes.append(BY_TOPIC.format(len(set(topics))))
    if is_filtered(metric):
        kept = len(system.measures(split, metric)[0].rows)
        notes.append(
            f"Filtered: the {kept:,} of the {scored.test_set.rows:,} rows that pass the "
            "filter of length and overlap by which Rush et al. chose their training pairs."
        )
    return notes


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
        rows = _score_rows(at, wanted, on, split, paper_test_set)
        rows = [row for row in rows if variants is None or row.variant in variants]
        if first:
            tables.append(_table(at, rows, on, split, wanted, show))
        elif rows := [row for row in rows if row.has(split, wanted)]:
            tables.append(_table(at, rows, on, split, wanted, None))
    return together(tables)


def _score_rows(
    at: ComparableRuns, metrics: Sequence[str], tested_on: str, split: str, test_set: str | None
) -> list[ScoreRow]:
    """A row for each system that we ran, or for which the paper gives a figure."""
    chapter, figures = at.paper.chapter, []
    if at.is_result and at.corpus in at.paper.corpora:
        figures = paper_figures(at.paper, metrics, tested_on, split, test_set)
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


def with_baselines(rows: list[ScoreRow], baselines: Sequence[System]) -> list[ScoreRow]:
    have = [row.system.records[0].id for row in rows if row.system]
    added = [system for system in baselines if have and system.records[0].id not in have]
    return rows + [ScoreRow(name_of(system, system.run.chapter), system, []) for system in added]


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
    baselines: list[System] = []

    def is_folded(row: ScoreRow) -> bool:
        if row.system and (row.system.yours or any(row.system is each for each in baselines)):
            return False
        if show is not None:
            has_own_title = bool(row.system and row.system.selector.title)  # such as a control
            return row.name not in show and (has_own_title or row.name.code not in show)
        run = row.system.run if row.system else None
        return is_long and bool(run and (run.overrides or run.decoding))

    is_long = len(rows) > LONG
    if any(metric.startswith(ROUGE) for metric in metrics):
        baselines = at.to_beat(tested_on, [r.system for r in rows if r.system and not is_folded(r)])
        rows = with_baselines(rows, baselines)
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
