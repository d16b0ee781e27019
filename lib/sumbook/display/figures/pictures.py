"""Seaborn figures, each with alt text and a caption."""

import base64
import html
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import rc_context, ticker
from matplotlib.figure import Figure

from sumbook.display.blocks import Sentence, html_block
from sumbook.display.colours import colour
from sumbook.display.published import Records, published_unless
from sumbook.experiments.records.comparable import comparable_runs

LEGEND_WIDTH = 80  # characters
CURVES = {
    "perplexity": "Validation perplexity",
    "valid_loss": "Validation loss",
    "train_loss": "Training loss",
    "bleu": "Validation BLEU",
    "accuracy": "Validation accuracy",
}


@dataclass(frozen=True)
class Picture:
    """A figure as a page shows it. It keeps a white ground, so that it reads in dark mode too.
    On a narrow screen it scrolls sideways, since shrinking would make its labels illegible."""

    figure: Figure
    alt: str
    caption: str = ""

    def _repr_html_(self) -> str:
        png = io.BytesIO()
        self.figure.savefig(png, format="png", dpi=150, facecolor="white")
        width, encoded = self.figure.get_figwidth() * 96, base64.b64encode(png.getvalue()).decode()
        image = (
            f'<div style="overflow-x:auto"><img alt="{html.escape(self.alt)}" width="{width:.0f}" '
            f'class="dark-light" style="max-width:100%;min-width:{0.72 * width:.0f}px;height:auto;'
            f'display:block" src="data:image/png;base64,{encoded}"></div>'
        )
        caption = f'<p style="font-size:0.9em;margin-top:0.5em">{html.escape(self.caption)}</p>'
        return html_block(image + caption * bool(self.caption))


@contextmanager
def canvas(width: float, height: float) -> Iterator[Figure]:
    """A figure in the book's style. A dollar sign in a label stays a dollar sign."""
    plain = rc_context({"text.parse_math": False, "font.size": 10})
    with sns.axes_style("whitegrid"), sns.color_palette("colorblind"), plain:
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure


def training_curves(
    chapter: str,
    records: Records = None,
    *,
    show: Sequence[str] = ("perplexity", "train_loss"),
    caption: str = "",
) -> Picture | Sentence:
    """A panel for each of `show`, and a line for each variant. A band spans the seeds."""
    at = comparable_runs(chapter, published_unless(records))
    points = pd.DataFrame(
        {"variant": system.label, **point.model_dump()}
        for system in at.own
        for record in system.records
        if not record.run.trained and not record.run.recipe.get("tune_extractive")
        for point in record.run.curve
    )
    if points.empty:
        return Sentence(f"{at} No network was trained, so there are no curves.")
    points["perplexity"] = np.exp(points["valid_loss"])
    names, variants = (
        list(dict.fromkeys(points["variant"])),
        {s.label: s.run.variant for s in at.own},
    )
    palette = {name: colour(at.paper.base_of(variants[name]), chapter) for name in names}
    dashes = {name: "" if name == variants[name] else (3, 2) for name in names}  # a changed recipe
    show = [name for name in show if name in points]

    columns = min(len(names), 4, max(1, LEGEND_WIDTH // max(map(len, names))))
    with canvas(7.5, 3.2 + 0.22 * -(-len(names) // columns)) as figure:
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
            axes.get_legend().remove()
        handles = panels[0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside upper center", ncols=columns, frameon=False)
    alt = f"{' and '.join(CURVES[n] for n in show)} against examples seen, for {', '.join(names)}."
    return Picture(figure, alt, f"{caption} {at}".strip())
