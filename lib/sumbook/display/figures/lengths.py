"""ROUGE against the length of the headline, for each committed model and for two copiers."""

from itertools import cycle

from sumbook.display.blocks import Sentence
from sumbook.display.colours import colour
from sumbook.display.figures.canvas import Picture, canvas
from sumbook.display.figures.learning_curves import MARKERS
from sumbook.display.names import LABELS, name_of
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.across import scored, summarizer_runs
from sumbook.display.tables.closing import first_seeds_caption
from sumbook.experiments.records.comparable import ComparableRuns, decoded
from sumbook.experiments.records.systems import System
from sumbook.papers.claims import Selector
from sumbook.papers.closing_study import LENGTHS, MODELS, at_length, copier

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
    caption = f"{first_seeds_caption(at)} Scored on the test split."
    return Picture(figure, f"ROUGE-1 against length. {'. '.join(told)}.", caption)
