"""ROUGE-1 against the number of training pairs, for each chapter's main model."""

from itertools import cycle

from matplotlib import ticker

from sumbook.corpora.identity import KNOWN
from sumbook.display.blocks import Sentence
from sumbook.display.colours import colour
from sumbook.display.figures.canvas import Picture, canvas
from sumbook.display.names import name_of
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.across import main_models, published, scored, summarizer_runs
from sumbook.experiments.records.comparable import ComparableRuns
from sumbook.papers import get_paper
from sumbook.papers.claims import Figure, Selector
from sumbook.scoring.statistics import Interval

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
    paper = get_paper(chapter)
    figures = (published(paper.systems[name]) for name in paper.main_systems)
    return next(filter(None, figures), None)
