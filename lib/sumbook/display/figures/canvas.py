"""Static plots that fit a phone and follow the page's theme.

Draw on a `canvas`, and return a `Picture`. Black becomes the colour of the page's text and white
becomes transparent, so for a grey use black with an alpha. Label the lines, and leave the legend to
the picture.
"""

import base64
import copy
import html
import io
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sumbook.display.blocks import html_block

PHONE_WIDTH = 3.5  # inches, of 96 pixels each
LEGEND_LINE = 38  # the characters that fit across a phone
PLOT_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans"],
    "text.parse_math": False,  # a dollar sign in a label stays a dollar sign
    "text.color": "black",
    "axes.labelcolor": "black",
    "xtick.color": "black",
    "ytick.color": "black",
    "axes.edgecolor": (0, 0, 0, 0.3),
    "grid.color": (0, 0, 0, 0.15),
    "svg.fonttype": "path",
}
CSS = """
.sb-picture { container-type: inline-size; width: 100% }
.sb-picture svg { display: block; max-width: 100%; height: auto; fill: currentColor }
.sb-picture .sb-narrow, .sb-picture .sb-untrusted { display: none }
@container (max-width: 580px) {
  .sb-picture .sb-wide { display: none }
  .sb-picture .sb-narrow { display: block }
}
"""


@contextmanager
def canvas(width: float, height: float) -> Iterator[Figure]:
    """A figure in the book's style. Its size, in inches, leaves out the legend."""
    with sns.axes_style("whitegrid"), sns.color_palette("colorblind"), rc_context(PLOT_STYLE):
        yield Figure(figsize=(width, height), layout="constrained")


@dataclass(frozen=True)
class Picture:
    """A figure as a page shows it: laid out twice, for a wide column and for a narrow one."""

    figure: Figure
    alt: str
    caption: str = ""

    def lines(self, panel: int = 0) -> list[Line2D]:
        """What a panel shows, for the checks that hold a caption to it."""
        return [line for line in self.figure.axes[panel].lines if np.size(line.get_xdata())]

    def __repr__(self) -> str:
        return f"{self.alt} {self.caption}".strip()

    def _repr_html_(self) -> str:
        with rc_context(PLOT_STYLE):
            wide = _svg(_with_legend(copy.deepcopy(self.figure)))
            narrow = _svg(_with_legend(_stacked(copy.deepcopy(self.figure))))
        alt, encoded = html.escape(self.alt), base64.b64encode(wide.encode()).decode()
        parts = [
            f"<style>{CSS}</style>",
            f'<div class="sb-wide">{_themed(wide, alt)}</div>',
            f'<div class="sb-narrow">{_themed(narrow, alt)}</div>',
            # Jupyter drops styles and inline SVG from a notebook that it did not run itself.
            f'<img class="sb-untrusted" alt="{alt}" src="data:image/svg+xml;base64,{encoded}">',
        ]
        if self.caption:
            caption = html.escape(self.caption)
            parts.append(f'<p style="font-size:0.9em;margin-top:0.5em">{caption}</p>')
        return html_block(f'<div class="sb-picture">{"".join(parts)}</div>')


def _stacked(figure: Figure) -> Figure:
    """Put the panels one under another, at a phone's width, each with its own axis labels."""
    grid = figure.axes[0].get_gridspec()
    assert grid, "A canvas holds subplots."
    heights = np.repeat(grid.get_height_ratios(), grid.ncols)
    column = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    for row, axes in enumerate(figure.axes):
        axes.set_subplotspec(column[row])
        axes.tick_params(labelleft=True, labelbottom=True)
        for label in (axes.title, axes.xaxis.label, axes.yaxis.label):
            # Wrapping reads dollar signs as a formula, whatever the style says.
            label.set(visible=True, wrap="$" not in label.get_text())
    figure.set_size_inches(PHONE_WIDTH, 0.85 * figure.get_figheight() * grid.ncols)
    return figure


def _with_legend(figure: Figure) -> Figure:
    """Put one legend above all the panels, in as many columns as fit."""
    entries = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels()):
            entries[textwrap.fill(label, LEGEND_LINE)] = handle
        if own := axes.get_legend():
            own.remove()
    for columns in range(len(entries), 0, -1):
        legend = figure.legend(
            entries.values(), entries, loc="outside upper center", ncols=columns, frameon=False
        )
        size = legend.get_window_extent()
        if size.width < 0.98 * figure.bbox.width or columns == 1:
            figure.set_figheight(figure.get_figheight() + size.height / figure.dpi)
            break
        legend.remove()
    return figure


def _svg(figure: Figure) -> str:
    file = io.StringIO()
    figure.savefig(
        file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    return "<svg" + file.getvalue().partition("<svg")[2]


def _themed(svg: str, alt: str) -> str:
    """The SVG as part of a page: in the page's colours, and with its one style rule kept in."""
    svg = svg.replace("#000000", "currentColor").replace("#ffffff", "transparent")
    svg = svg.replace("*{", ".sb-picture *{", 1)
    return svg.replace("<svg", f'<svg role="img" aria-label="{alt}"', 1)
