"""Training curves: those of finished runs, and one that is drawn while its model trains."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import DisplayHandle
from matplotlib import ticker

from sumbook.display.blocks import Sentence
from sumbook.display.colours import colour
from sumbook.display.figures.canvas import Picture, canvas
from sumbook.display.names import name_of
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.cells import as_text
from sumbook.experiments.records.comparable import comparable_runs
from sumbook.experiments.runs.progress import OnStep
from sumbook.training.state import History

CURVES = {
    "perplexity": "Validation perplexity",
    "valid_loss": "Validation loss",
    "train_loss": "Training loss",
    "bleu": "Validation BLEU",
    "accuracy": "Validation accuracy",
}


def training_curves(
    chapter: str,
    records: Records = None,
    *,
    show: Sequence[str] = ("perplexity", "train_loss"),
    variants: Sequence[str] | None = None,
    corpus: str | None = None,
    caption: str = "",
) -> Picture | Sentence:
    """A panel for each of `show`, and a line for each system, or for those that `variants` names,
    as in "abs". A band spans the seeds."""
    at = comparable_runs(chapter, published_unless(records), corpus=corpus)
    drawn = [system for system in at.own if variants is None or system.label in variants]
    points = pd.DataFrame(
        {"variant": as_text(name_of(system, chapter)), **point.model_dump()}
        for system in drawn
        for record in system.records
        if not record.run.trained and not record.run.recipe.get("tune_extractive")
        for point in record.run.curve
    )
    if points.empty:
        return Sentence(f"{at} No network was trained, so there are no curves.")
    points["perplexity"] = np.exp(points["valid_loss"])
    names = list(dict.fromkeys(points["variant"]))
    systems = {as_text(name_of(system, chapter)): system for system in drawn}
    palette = {n: colour(at.paper.base_of(s.run.variant), chapter) for n, s in systems.items()}
    # A changed recipe is dashed.
    dashes = {n: "" if s.label == s.run.variant else (3, 2) for n, s in systems.items()}
    show = [name for name in show if name in points]

    with canvas(7.5, 3.1) as figure:
        panels = figure.subplots(1, len(show), squeeze=False)[0]
        for axes, name in zip(panels, show):
            style = {"hue": "variant", "style": "variant", "markers": True, "dashes": dashes}
            sns.lineplot(
                points,
                x="examples",
                y=name,
                palette=palette,
                errorbar=("pi", 100),
                ax=axes,
                **style,
            )
            axes.set(xlabel="Training examples seen", ylabel=CURVES[name])
            axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    alt = f"{' and '.join(CURVES[n] for n in show)} against examples seen, for {', '.join(names)}."
    return Picture(figure, alt, f"{caption} {at}".strip())


@contextmanager
def live_curve(label: str, budget: int, history: History) -> Iterator[OnStep]:
    """A follower of training. It shows one figure, and draws it again at each validation. A run
    that is validated only at its end has no curve."""
    handle = DisplayHandle()
    show = handle.display

    def redraw(validated: bool) -> None:
        nonlocal show
        if validated and history.curve[0]["examples"] < budget:
            show(_picture(label, budget, history))
            show = handle.update

    yield redraw


def _picture(label: str, budget: int, history: History) -> Picture:
    points = pd.DataFrame(history.curve).set_index("examples")
    losses = points[["train_loss", "valid_loss"]].rename(columns=CURVES)
    with canvas(6, 2.8) as figure:
        axes = sns.lineplot(losses, markers=True, ax=figure.subplots())
        axes.set(title=label, xlabel="Training examples seen", ylabel="Loss (nats)")
        axes.set_xlim(0, 1.02 * budget)
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    return Picture(figure, f"Training and validation loss of {label}, against examples seen.")
