"""Tables across chapters: every summarizer under one protocol."""

from collections.abc import Iterable
from operator import sub
from statistics import fmean

from sumbook.display.blocks import Sentence
from sumbook.display.names import LABELS, better_ways, duration, name_of
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.cells import as_text
from sumbook.display.tables.costs import Machines
from sumbook.display.tables.headline import NOTHING, headlines
from sumbook.display.tables.scores import INTERVALS, command_note, record_ids, sources_note
from sumbook.display.tables.table import Cell, Cite, Table
from sumbook.experiments.records.comparable import ComparableRuns, comparable_runs
from sumbook.experiments.records.record import Record
from sumbook.experiments.records.systems import System, common_signature, select
from sumbook.papers import all_papers, get_paper
from sumbook.papers.checks import ROUGE
from sumbook.papers.claims import Figure, Selector
from sumbook.papers.paper import Paper
from sumbook.scoring.effects import effect
from sumbook.scoring.statistics import Interval


def summarizers() -> list[Paper]:
    return [paper for paper in all_papers() if "rouge1" in paper.main_metrics]


def summarizer_runs(records: Iterable[Record], scale: str = "cpu") -> ComparableRuns:
    """The Gigaword runs of every chapter at one scale."""
    first = summarizers()[0]
    return comparable_runs(first.chapter, records, scale, first.corpus_for(first.claims[0], scale))


def second_arm_runs(records: Iterable[Record]) -> ComparableRuns:
    first = summarizers()[0]
    return comparable_runs(first.chapter, records, "cpu", first.second_arm)


def scored(at: ComparableRuns, selector: Selector) -> System | None:
    system = select(at.systems, selector, at.corpus)
    return system if system and system.has("test", "rouge1") else None


def published(selector: Selector, metric: str = "rouge1") -> Figure | None:
    """A paper's figure for this system, on the very test rows that we score."""
    figures = (figure for paper in summarizers() for figure in paper.figures)
    wanted = selector, "gigaword", metric
    return next((f for f in figures if (f.ours, f.test_set, f.metric) == wanted), None)


def main_models() -> list[Selector]:
    return [paper.main_system for paper in summarizers()]


def every_system() -> list[Selector]:
    return [
        Selector(chapter=paper.chapter, variant=variant)
        for paper in summarizers()
        for variant in [*paper.variants_and_baselines, *paper.pretrained]
        if not (variant in paper.baselines and variant in paper.only_when_named)
    ]


def leaderboard(records: Records = None, scale: str = "cpu") -> Table:
    """Best first. A system that writes no summary is left out, and one with no run is named."""
    at, selectors = summarizer_runs(published_unless(records), scale), every_system()
    found = [(selector, system) for selector in selectors if (system := scored(at, selector))]
    found.sort(key=lambda pair: -pair[1].score("test", "rouge1").score)
    rows: list[dict[str, Cell]] = []
    quoted = []
    machines = Machines(system for _, system in found if system.run.kind == "neural")
    for selector, system in found:
        name, trained = name_of(selector), system.run.kind == "neural"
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
        rows.append(row | {"Records": record_ids(system)})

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
    return Table(
        caption,
        [*columns, "Seeds", "Size", "Training"],
        rows,
        notes,
        wrap={"System": 11, "Paper R-1, R-2, R-L": 3},
        better=better_ways({LABELS[metric]: metric for metric in ROUGE}),
        cite=Cite.of((system for _, system in found), "test"),
    )


def gain(better: System, worse: System, metric: str = "rouge1") -> Interval:
    """On the test split, paired row by row."""
    common_signature([better, worse], "test", metric)
    return effect([system.seeds("test", metric) for system in (better, worse)], sub).interval


def filtered_table(records: Records = None) -> Table:
    """The headline systems on all the test rows, and on those that pass Rush's filter."""
    metrics = ["rouge1", "rouge1_filtered", "rouge2", "rouge2_filtered"]
    found = headlines(records, "cpu")
    return found[0].table(metrics) if found else NOTHING


def best_sentence(records: Records = None) -> Sentence:
    """The papers' variant with the best validation score, and how it stands to ABS+ on test."""
    at = summarizer_runs(published_unless(records))
    papers = [s for s in every_system() if get_paper(s.chapter).claims]
    found = [system for s in papers if (system := scored(at, s)) and system.run.kind == "neural"]
    if not (found := [system for system in found if system.has("valid", "rouge1")]):
        return Sentence(f"No summarizer is run yet. {command_note(at.scale)}")
    best = max(found, key=lambda system: system.score("valid", "rouge1").score)
    ours = best.score("test", "rouge1")
    theirs = published(Selector(chapter="rush2015", variant="abs-plus"))
    assert theirs
    relation = "Our interval spans"
    if not ours.low <= theirs.value <= ours.high:
        relation = "That is above" if ours.low > theirs.value else "That is below"
    return Sentence(
        f"Of the papers' variants that we have run, {as_text(name_of(best))} "
        f"has the best validation ROUGE-1. Trained on "
        f"{best.run.data['train'].rows:,} pairs, it scores "
        f"{ours.score:.2f} on the test set (95% interval {ours.low:.2f} to {ours.high:.2f}). "
        f"{relation} the {theirs} that ABS+ reached with the full training set ({theirs.paper}, "
        f"{theirs.source})."
    )
