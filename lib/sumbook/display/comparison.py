"""The closing chapter's tables and figures. Each reads the published records, unless given some."""

from itertools import pairwise

from matplotlib import ticker

from sumbook.choices import SCALES
from sumbook.corpora.identity import KNOWN
from sumbook.display.blocks import Sentence
from sumbook.display.colours import colour
from sumbook.display.figures.pictures import Picture, canvas
from sumbook.display.published import Records, published_unless
from sumbook.display.tables import across
from sumbook.display.tables.across import common_setting, full_name, scored, summarizers
from sumbook.display.tables.scores import command_note, headline_tables
from sumbook.display.tables.table import Cell, Table
from sumbook.experiments.campaign.costs import Costs
from sumbook.experiments.campaign.planned import Published
from sumbook.experiments.campaign.wanted import wanted
from sumbook.papers import get_paper
from sumbook.papers.claims import Figure, Selector

LADDER = {
    "The source as a bag of words": ("rush2015", "bow"),
    "Attention": ("rush2015", "abs"),
    "A recurrent decoder": ("chopra2016", "elman-abs-encoder"),
    "Keys that know their neighbours and position": ("chopra2016", "ras-elman"),
    "A recurrent encoder, and gates": ("nallapati2016", "words-lvt2k"),
    "A pointer for unknown words": ("nallapati2016", "words-lvt2k-ptr"),
    "A pointer for any word": ("free2026", "mixture"),
}
PREFIX = Selector(chapter="rush2015", variant="prefix")
MARKERS = "osD^vP"


def main_models() -> list[Selector]:
    return [paper.systems[paper.main_systems[0]] for paper in summarizers()]


def every_system() -> list[Selector]:
    return [
        Selector(chapter=paper.chapter, variant=variant)
        for paper in summarizers()
        for variant in [*paper.variants_and_baselines, *paper.pretrained]
    ]


def leaderboard(records: Records = None, scale: str = "cpu") -> Table:
    at = common_setting(published_unless(records), scale)
    return across.leaderboard(at, every_system())


def filtered_table(records: Records = None) -> Table:
    """The headline systems on all the test rows, and on those that pass Rush's filter."""
    records = list(published_unless(records))
    metrics = ["rouge1", "rouge1_filtered", "rouge2", "rouge2_filtered"]
    return headline_tables(records, "cpu", metrics)[0]


def best_sentence(records: Records = None) -> Sentence:
    """The papers' variant with the best validation score, and how it stands to ABS+ on test."""
    at = common_setting(published_unless(records))
    papers = [s for s in every_system() if get_paper(s.chapter).claims]
    found = [system for s in papers if (system := scored(at, s)) and system.run.kind == "neural"]
    if not (found := [system for system in found if system.has("valid", "rouge1")]):
        return Sentence(f"No summarizer is run yet. {command_note(at.scale)}")
    best = max(found, key=lambda system: system.score("valid", "rouge1").score)
    ours = best.score("test", "rouge1")
    theirs = across.published(Selector(chapter="rush2015", variant="abs-plus"))
    assert theirs
    relation = "Our interval spans"
    if not ours.low <= theirs.value <= ours.high:
        relation = "That is above" if ours.low > theirs.value else "That is below"
    return Sentence(
        f"Of the papers' variants that we have run, {best.label} "
        f"({get_paper(best.run.chapter).name}) has the best validation ROUGE-1. Trained on "
        f"{best.run.data['train'].rows:,} pairs, it scores "
        f"{ours.score:.2f} on the test set (95% interval {ours.low:.2f} to {ours.high:.2f}). "
        f"{relation} the {theirs} that ABS+ reached with the full training set ({theirs.paper}, "
        f"{theirs.source})."
    )


def ladder(records: Records = None) -> Table:
    rungs = [Selector(chapter=chapter, variant=variant) for chapter, variant in LADDER.values()]
    entries = dict(zip(LADDER, [(None, rungs[0]), *pairwise(rungs)]))
    at = common_setting(published_unless(records))
    return across.gains_table(at, "Adds", entries)


def controls(records: Records = None) -> Table:
    """Each summarizer against itself without the changes for little data."""
    entries: dict[str, tuple[Selector | None, Selector]] = {
        paper.name: (control, Selector(chapter=paper.chapter, variant=control.variant))
        for paper in summarizers()
        if (control := paper.systems.get("control"))
    }
    at = common_setting(published_unless(records))
    return across.gains_table(at, "Paper", entries)


def learning_curves(records: Records = None) -> Picture | Sentence:
    at = common_setting(published_unless(records))
    curves = [(s, found) for s in main_models() if (found := across.by_training_size(at, s))]
    rest = "The command for the smaller sizes is “sumbook campaign --only 'learning curve'”."
    if not curves:
        return Sentence(f"The learning curves are not run. {rest}")

    told, quoted, full = [], [], KNOWN["gigaword"].splits["train"].rows
    with canvas(7, 4.4) as figure:
        axes = figure.subplots()
        for (selector, points), marker in zip(curves, MARKERS):
            name, shade = full_name(selector.chapter, selector.label), colour(selector.variant)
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
            axes.axhline(level, color="0.45", ls=":", label="The first 75 characters")
        axes.set(xscale="log", xlim=(3e3, 6e6), xlabel="Training pairs", ylabel="ROUGE-1 F1")
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
        figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize=9)

    caption = f"Filled marks are ours, at scale {at.scale}, with 95% intervals. "
    caption += f"Hollow marks are published, on the same test rows: {'; '.join(quoted)}."
    if short := [s.label for s in main_models() if len(across.by_training_size(at, s)) < 4]:
        caption += f" Some sizes are not run for {', '.join(short)}. {rest}"
    return Picture(figure, f"ROUGE-1 against training pairs. {'. '.join(told)}.", caption)


def scales_table(records: Records = None) -> Table:
    """The main models at each scale."""
    records = list(published_unless(records))
    settings = [common_setting(records, scale) for scale in SCALES[1:]]
    rows: list[dict[str, Cell]] = []
    for selector in main_models():
        row: dict[str, Cell] = {"System": full_name(selector.chapter, selector.label)}
        for at in settings:
            system = scored(at, selector)
            row[at.scale] = system.score("test", "rouge1") if system else "not run"
        rows.append(row)
    corpora = "; ".join(f"{at.scale}, {at.paper.trained_on(at.corpus)}" for at in settings)
    caption = f"ROUGE-1 on the Gigaword test set. Trained on: {corpora}."
    wrap = dict.fromkeys(["System", *SCALES[1:]], 6)
    return Table(caption, ["System", *SCALES[1:]], rows, [across.INTERVALS], wrap)


def remaining_table(records: Records = None) -> Table:
    """What `sumbook campaign` has still to do at each scale."""
    records = list(published_unless(records))
    costs, have = Costs(records), Published(records)
    rows: list[dict[str, Cell]] = []
    for scale in SCALES[1:]:
        plan = [planned for planned in wanted(scale) if planned.scale == scale]
        left = [costs.seconds(planned) for planned in plan if not have.current(planned)]
        absent = sum(planned.name not in have.records for planned in plan)
        rows.append(
            {
                "Scale": scale,
                "Done": str(len(plan) - len(left)),
                "Outdated": str(len(left) - absent),
                "Not run": str(absent),
                "Work left": _about(left) if left else None,
                "Command": f"sumbook campaign --scale {scale}",
            }
        )
    caption = "The records that each scale should have, and the time for the rest, one by one."
    notes = [
        "An outdated record was made with an earlier recipe. The book shows it until it is "
        "replaced. Denil's records serve every scale, and are counted under paper.",
        costs.method,
    ]
    return Table(caption, list(rows[0]), rows, notes, {"Command": 9})


def _published_point(chapter: str) -> Figure | None:
    """For the first headline system that has one: Nallapati et al. give none for their pointer."""
    paper = get_paper(chapter)
    figures = (across.published(paper.systems[name]) for name in paper.main_systems)
    return next(filter(None, figures), None)


def _about(times: list[float | None]) -> str:
    if not (seconds := sum(filter(None, times))):
        return "never timed"
    units = {"min": 60, "h": 3600, "days": 86400}
    unit = "min" if seconds < 3000 else "h" if seconds < 3 * 86400 else "days"
    about = f"about {float(f'{seconds / units[unit]:.2g}'):,g} {unit}"
    return f"{about}, and {times.count(None)} never timed" if None in times else about
