"""The closing chapter's tables and figures, which set the papers side by side."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, pairwise

from matplotlib import ticker

from sumbook.corpora.identity import KNOWN
from sumbook.display.blocks import Sentence
from sumbook.display.colours import colour
from sumbook.display.figures.canvas import Picture, canvas
from sumbook.display.judge import agreement_note
from sumbook.display.names import LABELS, better_ways, name_of, readable
from sumbook.display.published import Records, published_unless
from sumbook.display.stages import by_stage
from sumbook.display.tables.costs import Machines
from sumbook.display.tables.headline import gain
from sumbook.display.tables.scores import (
    INTERVALS,
    ONE_SEED,
    command_note,
    record_ids,
    sources_note,
)
from sumbook.display.tables.table import Cell, Cite, Strong, Table
from sumbook.experiments.campaign.tuning import CLOSE
from sumbook.experiments.records.comparable import ComparableRuns, comparable_runs, decoded
from sumbook.experiments.records.metrics import FILTERED
from sumbook.experiments.records.record import Record
from sumbook.experiments.records.systems import System, common_signature, select
from sumbook.experiments.replication import Replication, all_replications, get_replication
from sumbook.experiments.replication.checks import ROUGE
from sumbook.experiments.replication.claims import Figure, Selector
from sumbook.experiments.replication.closing_study import (
    HARDEST,
    JUDGED,
    LENGTHS,
    MATCHED_LENGTH,
    MODELS,
    REFERENCE,
    at_length,
    copier,
)
from sumbook.scoring.effects import score_of
from sumbook.scoring.faithfulness import JUDGE
from sumbook.scoring.statistics import Interval

# Tables across chapters: every summarizer under one protocol


def summarizers() -> list[Replication]:
    return [paper for paper in all_replications() if "rouge1" in paper.main_metrics]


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
    selectors += [system.selector for system in at.to_beat(at.corpus)]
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
            row["Training"] = by_stage(system, lambda run: run.train_seconds)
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


# Cells and notes for a table of several systems, of which any may not have run yet


NOT_RUN = "not run"
Row = dict[str, Cell]


def score_cell(system: System | None, metric: str) -> Cell:
    return system.score("test", metric) if system else NOT_RUN


def gain_cell(better: System | None, worse: System | None, metric: str = "rouge1") -> Cell:
    return gain(better, worse, metric) if better and worse else NOT_RUN


def study_table(
    caption: str,
    columns: list[str],
    rows: list[Row],
    systems: Iterable[System | None],
    metrics: Mapping[str, str],
    wrap: dict[str, int] | None = None,
) -> Table:
    """With the notes that its `systems` call for. None among them stands for a missing run."""
    systems, notes = list(systems), [INTERVALS]
    if any(system and system.budget and len(system.records) == 1 for system in systems):
        notes.append(ONE_SEED)
    if None in systems:
        notes.append(command_note("cpu"))
    better, cite = better_ways(metrics), Cite.of(systems, "test")
    return Table(caption, columns, rows, notes, wrap or {"System": 8}, better, cite=cite)


# What a change is worth in ROUGE-1: an idea, the small-data changes, a start, a budget


Change = tuple[Selector, Selector]  # the systems before and after it
RATES = ("Half the rate", "Usual rate", "Twice the rate")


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
    return study_table(
        f"{at} {_to_beat(at, systems)}", columns, rows, systems, {"ROUGE-1": "rouge1"}, wrap
    )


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


def rates(records: Records = None) -> Table:
    """The first seed of each paper's model in the second arm, at its rate and on either side."""
    at = second_arm_runs(published_unless(records))
    rows: list[Row] = []
    used: list[System | None] = []
    for half, twice in zip(_named("half_rate"), _named("twice_rate")):
        found = [scored(at, each) for each in (half, _plain(half), twice)]
        tried = {name: system and system.first_seed for name, system in zip(RATES, found)}
        losses = {name: s.score("valid", "loss").score for name, s in tried.items() if s}
        row: Row = {"System": name_of(_plain(half))} | dict.fromkeys(RATES, NOT_RUN)
        row |= {name: f"{loss:.3f}" for name, loss in losses.items()}
        if all(found):
            best = min(losses, key=lambda name: losses[name] - CLOSE * (name == RATES[1]))
            row[best] = Strong(f"{losses[best]:.3f}")
            row["ROUGE-1, usual rate"] = score_cell(tried[RATES[1]], "rouge1")
            row["ROUGE-1, best rate"] = score_cell(tried[best], "rouge1")
        rows.append(row | {"Records": record_ids(*tried.values())})
        used += tried.values()
    scores = dict.fromkeys(["ROUGE-1, usual rate", "ROUGE-1, best rate"], "rouge1")
    caption = (
        f"{at} Each model's first seed: its validation loss in nats (lower is better) after one "
        f"pass at three learning rates. The best is bold, and is the usual rate unless another is "
        f"over {CLOSE} lower. ROUGE-1 F1 is on the test split. {_to_beat(at, used)}"
    )
    wrap = {"System": 8} | dict.fromkeys([*RATES, *scores], 3)
    return study_table(caption, ["System", *RATES, *scores], rows, used, scores, wrap)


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
    caption = f"{at} ROUGE-1 F1 on the test split. {_to_beat(at, used)}"
    metrics = dict.fromkeys(headings, "rouge1")
    return study_table(caption, ["System", *headings, "Gain"], rows, used, metrics)


def _to_beat(at: ComparableRuns, systems: Iterable[System | None]) -> str:
    found = [
        f"{readable(each.selector).lower()}, {each.score('test', 'rouge1').score:.2f}"
        for each in at.to_beat(at.corpus, filter(None, systems))
    ]
    return f"With no training: {'; '.join(found)}." if found else ""


def _named(name: str) -> list[Selector]:
    """The system of this name, from each paper that has one."""
    return [paper.systems[name] for paper in summarizers() if name in paper.systems]


def _plain(selector: Selector) -> Selector:
    return Selector(chapter=selector.chapter, variant=selector.variant)


# Tables on the two arms, on length and on faithfulness


FAITHFULNESS = {LABELS[m]: m + FILTERED for m in ("rouge1", "unsupported", "contradicted")}


def two_arms(systems: Sequence[Selector], records: Records = None) -> Table:
    """Each system's ROUGE-1 in each arm, and what is left of it on highlights without copying."""
    records = published_unless(records)
    first, second = summarizer_runs(records), second_arm_runs(records)
    whole = scored(second, HARDEST[second.corpus])
    rows: list[Row] = []
    used: list[System | None] = []
    for selector in systems:
        here, there = scored(first, selector), scored(second, selector)
        row: Row = {"System": name_of(selector), "On Highlights": score_cell(there, "rouge1")}
        found = [there]
        if here:
            row["On Gigaword"] = score_cell(here, "rouge1")
            found.append(here)
        if there and whole:
            row["Least copied third"] = on_least_copied(there, whole)
            for lead in second.to_beat(second.corpus, [there])[:-1]:
                row["Over the lead"] = gain(there, lead)
                found.append(lead)
        rows.append(row | {"Records": record_ids(*found)})
        used += found
    scores = dict.fromkeys(["On Gigaword", "On Highlights", "Least copied third"], "rouge1")
    columns = ["System", "On Gigaword", "On Highlights", "Over the lead", "Least copied third"]
    caption = (
        "ROUGE-1 F1 at scale cpu. Each arm has its own test rows, so read down a column. The last "
        "two are on Highlights: the gain over as many first words as the model writes, and the "
        "score on the third of the rows whose highlights take fewest words from their sentences."
    )
    return study_table(caption, columns, rows, used, scores)


def on_least_copied(system: System, whole: System) -> Interval:
    """The recall of the `whole` source is the share of a reference's words that were copied."""
    copied = whole.measures("test", "rouge1_recall")[0].rows[:, 0]
    third = copied.argsort(kind="stable")[: len(copied) // 3].tolist()
    every = system.seeds("test", "rouge1")
    runs, *peers = ([run.take(third) for run in each] for each in (every.runs, *every.peers))
    return score_of(replace(every, runs=runs, peers=peers))


def matched_length(records: Records = None) -> Table:
    """Each model's lead over the first, under its own search and at one length for all."""
    at = summarizer_runs(published_unless(records))
    own = [scored(at, model) for model in MODELS]
    own = [system and system.first_seed for system in own]
    matched = [decoded(at, model, at_length(MATCHED_LENGTH)) for model in MODELS]
    headings = "Lead, own length", f"Lead, {MATCHED_LENGTH} words"
    rows: list[Row] = []
    for place, model in enumerate(MODELS):
        system = own[place]
        words = f"{system.score('test', 'length').score:.1f}" if system else NOT_RUN
        row: Row = {"System": name_of(model), "Own length": words}
        for heading, systems in zip(headings, (own, matched)):
            row[heading] = gain_cell(systems[place], systems[0]) if place else None
        rows.append(row | {"Records": record_ids(system, matched[place])})
    caption = (
        f"{first_seeds_caption(at)} A lead is in ROUGE-1 F1 on the test split, over the first row."
    )
    return study_table(caption, ["System", "Own length", *headings], rows, [*own, *matched], {})


def faithfulness(records: Records = None) -> Table:
    """The models under their own search, best ROUGE first, and then the references themselves."""
    at = summarizer_runs(published_unless(records))
    found = [(model, decoded(at, model, JUDGED)) for model in MODELS]
    found.sort(key=lambda pair: -pair[1].score("test", "rouge1").score if pair[1] else 0)

    def row(name: Cell, system: System | None) -> Row:
        cells = {heading: score_cell(system, metric) for heading, metric in FAITHFULNESS.items()}
        return {"System": name, **cells, "Records": record_ids(system)}

    rows = [row(name_of(model), system) for model, system in found]
    editors = scored(at, REFERENCE)
    rows.append(row("The editors' headlines", editors) | {LABELS["rouge1"]: None})
    caption = f"{first_seeds_caption(at)} {_judging()}"
    used = [*(system for _, system in found), editors]
    return study_table(caption, ["System", *FAITHFULNESS], rows, used, FAITHFULNESS)


def faithfulness_by_beam(records: Records = None) -> Table:
    """What each model's own beam changes, against greedy search."""
    at = summarizer_runs(published_unless(records))
    rows: list[Row] = []
    used: list[System | None] = []
    for model in MODELS:
        beam, greedy = (decoded(at, model, JUDGED | search) for search in ({}, {"beam": 1}))
        row: Row = {
            "System": name_of(model),
            "Beam": str(beam.run.recipe["beam"]) if beam else None,
        }
        for heading, metric in FAITHFULNESS.items():
            row[heading] = gain_cell(beam, greedy, metric)
        rows.append(row | {"Records": record_ids(beam, greedy)})
        used += [beam, greedy]
    meaning = "Each figure is the score with the beam, less that of greedy search."
    caption = f"{first_seeds_caption(at)} {meaning} {_judging()}"
    return study_table(caption, ["System", "Beam", *FAITHFULNESS], rows, used, FAITHFULNESS)


def first_seeds_caption(at: ComparableRuns) -> str:
    return f"The first seed of each chapter's model, at scale {at.scale} on {at.corpus}."


def _judging() -> str:
    rows = JUDGED["judged_rows"]
    return (
        f"Scored on the test rows that pass Rush's filter. The judge, {JUDGE}, read those among a "
        f"draw of {rows}. {agreement_note()}"
    )


# ROUGE-1 against the number of training pairs, for each chapter's main model


PREFIX = Selector(chapter="rush2015", variant="prefix")
MARKERS = "osD^vP"


def learning_curves(records: Records = None) -> Picture | Sentence:
    at = summarizer_runs(published_unless(records))
    curves = [(s, found) for s in main_models() if (found := by_training_size(at, s))]
    rest = "The command for the smaller sizes is “sumbook campaign --only 'learning curve'”."
    if not curves:
        return Sentence(f"The learning curves are not run. {rest}")

    told, quoted, full = [], [], KNOWN["gigaword"].splits["train"].rows
    with canvas(7, 4.2) as figure:
        axes = figure.subplots()
        for (selector, points), marker in zip(curves, cycle(MARKERS)):
            name, shade = name_of(selector).readable, colour(selector.variant)
            scores, lows, highs = zip(*((p.score, p.low, p.high) for p in points.values()))
            axes.vlines(list(points), lows, highs, color=shade, alpha=0.5)
            axes.plot(list(points), scores, marker=marker, color=shade, label=name)
            pairs = ", ".join(f"{point.score:.1f} at {rows:,}" for rows, point in points.items())
            told.append(f"{name}, {pairs}")
            if theirs := _published_point(selector.chapter):
                point = full, float(theirs.value)
                axes.plot(*point, marker=marker, color=shade, mfc="white", mew=1.6, ms=8)
                label = f"{theirs.name}, published"
                axes.annotate(label, point, (-9, -3), textcoords="offset points", ha="right")
                quoted.append(f"{theirs.name}, {theirs} ({theirs.paper}, {theirs.source})")
        if prefix := scored(at, PREFIX):
            level = prefix.score("test", "rouge1").score
            axes.axhline(level, color="black", alpha=0.6, ls=":", label="The first 75 characters")
        axes.set(xscale="log", xlim=(3e3, 6e6), xlabel="Training pairs", ylabel="ROUGE-1 F1")
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))

    caption = f"Filled marks are ours, at scale {at.scale}, with 95% intervals. "
    caption += f"Hollow marks are published, on the same test rows: {'; '.join(quoted)}."
    if short := [s.label for s in main_models() if len(by_training_size(at, s)) < 4]:
        caption += f" Some sizes are not run for {', '.join(short)}. {rest}"
    return Picture(figure, f"ROUGE-1 against training pairs. {'. '.join(told)}.", caption)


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


def _published_point(chapter: str) -> Figure | None:
    """For the first headline system that has one: Nallapati et al. give none for their pointer."""
    paper = get_replication(chapter)
    figures = (published(paper.systems[name]) for name in paper.main_systems)
    return next(filter(None, figures), None)


# ROUGE against the length of the headline, for each committed model and for two copiers


PANELS = {"rouge1": "ROUGE-1 F1", "rouge1_recall": LABELS["rouge1_recall"]}
COPIERS = {"oracle": ("The oracle's source words", "--"), "lead": ("The story's first words", ":")}


def by_length(at: ComparableRuns, model: Selector | str, metric: str) -> dict[int, float]:
    """A model's score at each length that has run. `model` may also be "lead" or "oracle"."""

    def system(words: int) -> System | None:
        if isinstance(model, str):
            return scored(at, copier(model, words))
        return decoded(at, model, at_length(words))

    return {n: found.score("test", metric).score for n in LENGTHS if (found := system(n))}


def rouge_by_length(records: Records = None) -> Picture | Sentence:
    at = summarizer_runs(published_unless(records))
    lines: list[tuple[Selector | str, str, dict]] = [
        (model, name_of(model).readable, {"color": colour(model.variant), "marker": marker})
        for model, marker in zip(MODELS, cycle(MARKERS))
    ]
    lines += [
        (kind, name, {"color": "black", "alpha": 0.6, "ls": dashes})
        for kind, (name, dashes) in COPIERS.items()
    ]
    if not any(by_length(at, model, "rouge1") for model in MODELS):
        return Sentence("No length is run. The command is “sumbook campaign --only length”.")

    told = []
    with canvas(7, 4) as figure:
        for axes, (metric, label) in zip(figure.subplots(1, 2, sharey=True), PANELS.items()):
            for model, name, style in lines:
                points = by_length(at, model, metric)
                axes.plot(list(points), list(points.values()), label=name, ms=4, **style)
                scores = ", ".join(f"{score:.1f} at {words}" for words, score in points.items())
                told.append(f"{label}, {name}: {scores}")
            axes.set(xticks=LENGTHS, xlabel="Words written", title=label)
    caption = f"{first_seeds_caption(at)} The two-stage model learnt from Highlights first."
    return Picture(figure, f"ROUGE-1 against length. {'. '.join(told)}.", caption)
