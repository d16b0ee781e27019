"""Tables across chapters: every summarizer under one protocol, and what each idea adds."""

from collections.abc import Iterable, Mapping, Sequence
from operator import sub
from statistics import fmean

from sumbook.display.tables.costs import Machines, duration
from sumbook.display.tables.scores import LABELS, command_note, sources_note
from sumbook.display.tables.table import Cell, Table
from sumbook.experiments.records.comparable import ComparableRuns, comparable_runs
from sumbook.experiments.records.record import Record
from sumbook.experiments.records.systems import System, common_signature, select
from sumbook.papers import all_papers, get_paper
from sumbook.papers.checks import ROUGE
from sumbook.papers.claims import Figure, Selector
from sumbook.papers.paper import Paper
from sumbook.scoring.effects import effect
from sumbook.scoring.statistics import Interval

INTERVALS = "Ours have 95% intervals, over rows and over any seeds."
ONE_SEED = "With one seed, the luck of training is judged from other systems' seeds, if any."


def summarizers() -> list[Paper]:
    return [paper for paper in all_papers() if "rouge1" in paper.main_metrics]


def common_setting(records: Iterable[Record], scale: str = "cpu") -> ComparableRuns:
    """The Gigaword runs of every chapter at one scale."""
    first = summarizers()[0]
    return comparable_runs(first.chapter, records, scale, first.corpus_for(first.claims[0], scale))


def scored(at: ComparableRuns, selector: Selector) -> System | None:
    system = select(at.systems, selector, at.corpus)
    return system if system and system.has("test", "rouge1") else None


def full_name(chapter: str, label: str) -> str:
    return f"{get_paper(chapter).name.split()[0]}: {label}"


def published(selector: Selector, metric: str = "rouge1") -> Figure | None:
    """A paper's figure for this system, on the very test rows that we score."""
    figures = (figure for paper in summarizers() for figure in paper.figures)
    wanted = selector, "gigaword", metric
    return next((f for f in figures if (f.ours, f.test_set, f.metric) == wanted), None)


def leaderboard(at: ComparableRuns, selectors: Sequence[Selector]) -> Table:
    """Best first. A system that writes no summary is left out, and one with no run is named."""
    found = [(selector, system) for selector in selectors if (system := scored(at, selector))]
    found.sort(key=lambda pair: -pair[1].score("test", "rouge1").score)
    rows: list[dict[str, Cell]] = []
    quoted = []
    machines = Machines(system for _, system in found if system.run.kind == "neural")
    for selector, system in found:
        name, trained = full_name(selector.chapter, system.label), system.run.kind == "neural"
        row: dict[str, Cell] = {"System": name}
        row |= {LABELS[metric]: system.score("test", metric) for metric in ROUGE}
        if figures := [figure for metric in ROUGE if (figure := published(selector, metric))]:
            row["Paper R-1, R-2, R-L"] = ", ".join(map(str, figures))
            quoted.append((name, figures[0]))
        if trained:
            row["Seeds"] = str(len(system.records))
            row["Size"] = f"{system.run.parameters / 1e6:.1f}M"
            row["Training"] = duration(fmean(r.run.train_seconds for r in system.records))
            if machines.mixed:
                row["Training"] = f"{row['Training']} ({machines.of(system)})"
        rows.append(row | {"Records": " ".join(record.id for record in system.records)})

    notes = []
    if found:
        shared = common_signature([system for _, system in found], "test", "rouge1")
        notes += [f"ROUGE is F1 at full length, with the signature {shared.replace('|', ' | ')}."]
        notes += [INTERVALS, "Size counts parameters. Training is the wall time of one seed, on a "
                  "machine that may have been shared: it is no benchmark."]  # fmt: skip
    notes += machines.notes()
    if quoted:
        notes.append(f"The papers used 3.8 million pairs. {sources_note(quoted)}")
    if absent := [s for s in selectors if not select(at.systems, s, at.corpus)]:
        names = ", ".join(selector.label for selector in absent)
        notes.append(f"Not run: {names}. {command_note(at.scale)}")
    columns = ["System", *map(LABELS.__getitem__, ROUGE), "Paper R-1, R-2, R-L"]
    caption = f"{at} Scored on the test split of {at.corpus}."
    wrap = {"System": 8, "Paper R-1, R-2, R-L": 3}
    return Table(caption, [*columns, "Seeds", "Size", "Training"], rows, notes, wrap)


def gain(better: System, worse: System, metric: str = "rouge1") -> Interval:
    """On the test split, paired row by row."""
    common_signature([better, worse], "test", metric)
    return effect([system.seeds("test", metric) for system in (better, worse)], sub).interval


def gains_table(
    at: ComparableRuns, heading: str, steps: Mapping[str, tuple[Selector | None, Selector]]
) -> Table:
    """Each step names a change, and the systems before and after it."""
    rows: list[dict[str, Cell]] = []
    used: list[System | None] = []
    for change, (before, after) in steps.items():
        was, now = scored(at, before) if before else None, scored(at, after)
        row: dict[str, Cell] = {heading: change, "System": full_name(after.chapter, after.label)}
        row["ROUGE-1"] = now.score("test", "rouge1") if now else "not run"
        if before:
            row["Gain"] = gain(now, was) if now and was else "not run"
        pair = [now, was] if before else [now]
        ids = (record.id for system in pair if system for record in system.records)
        rows.append(row | {"Records": " ".join(ids)})
        used += pair
    notes = [INTERVALS]
    notes += [ONE_SEED] * any(system and len(system.records) == 1 for system in used)
    notes += [command_note(at.scale)] * (None in used)
    wrap = {heading: 11, "System": 7}
    return Table(str(at), [heading, "System", "ROUGE-1", "Gain"], rows, notes, wrap)


def by_training_size(at: ComparableRuns, selector: Selector) -> dict[int, Interval]:
    """ROUGE-1 for each number of training pairs, in rising order."""
    points = {}
    for system in at.systems:
        run = system.run
        shorter = {"train_rows", "examples", "validate_every"}
        on_curve = "train_rows" in run.overrides and run.overrides.keys() <= shorter
        same = (run.chapter, run.variant) == (selector.chapter, selector.variant)
        if same and on_curve and not run.trained and system.has("test", "rouge1"):
            points[run.data["train"].rows] = system.score("test", "rouge1")
    if whole := scored(at, selector):
        points[whole.run.data["train"].rows] = whole.score("test", "rouge1")
    return dict(sorted(points.items()))
