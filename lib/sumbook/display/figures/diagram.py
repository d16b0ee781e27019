"""A model as boxes and arrows. It is an SVG in the text's own colour, so it suits any theme."""

import html
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sumbook.display.blocks import html_block, unbroken

WIDTH = 340  # in pixels, which a phone shows at full size
BOX_HEIGHT, ROW_GAP, COLUMN_GAP = 35, 15, 18
LOOP = 13  # how far a box's arrow to itself stands out, on the right
ACCENT = "#0c99f7"

Box = tuple[float, float, str, str]  # row, column, name, and a formula or shape beneath the name
Point = tuple[float, float]


@dataclass(frozen=True)
class Diagram:
    """Rows count down from 0, and columns from the left. Column 0.5 lies between the first two.
    A line of a box holds about 24 letters in a diagram of two columns, and 15 in one of three."""

    boxes: Mapping[str, Box]
    arrows: Sequence[str]  # chains of boxes, such as "story > encoder > softmax"
    new: Collection[str]  # the boxes that are the paper's own idea, which are tinted
    alt: str  # the same in words, for a screen reader
    beside: Sequence[str] = ()  # paragraphs to its right, or beneath it on a narrow page

    def __repr__(self) -> str:
        return "\n\n".join([self.alt, *self.beside])

    def _repr_html_(self) -> str:
        paragraphs = "".join(f"<p>{unbroken(each)}</p>" for each in self.beside)
        return html_block(
            '<div style="display:flex;flex-wrap:wrap;gap:.6em 1.5em;align-items:center">'
            f'{self.svg()}<div style="flex:1 1 18em">{paragraphs}</div></div>'
        )

    def svg(self) -> str:
        height = max(self.centre(key)[1] for key in self.boxes) + BOX_HEIGHT / 2 + 1
        links = [pair for chain in self.arrows for pair in pairwise(chain.split(" > "))]
        shapes = [*map(self.box, self.boxes), *(_arrow(self.route(*link)) for link in links)]
        return (
            f'<svg class="sumbook-diagram" role="img" aria-label="{html.escape(self.alt)}" '
            f'viewBox="0 0 {WIDTH} {height:g}" fill="currentColor" text-anchor="middle" '
            f'style="width:{WIDTH + 30}px;max-width:100%;height:auto;font-family:sans-serif">'
            f"{''.join(shapes)}</svg>"
        )

    @property
    def box_width(self) -> float:
        columns = max(column for _, column, _, _ in self.boxes.values()) + 1
        return (WIDTH - LOOP - 2 - COLUMN_GAP * (columns - 1)) / columns

    def centre(self, key: str) -> Point:
        row, column, _, _ = self.boxes[key]
        x = 1 + column * (self.box_width + COLUMN_GAP) + self.box_width / 2
        return x, 1 + row * (BOX_HEIGHT + ROW_GAP) + BOX_HEIGHT / 2

    def box(self, key: str) -> str:
        (x, y), (_, _, name, detail) = self.centre(key), self.boxes[key]
        colour, tint = (ACCENT, 0.2) if key in self.new else ("currentColor", 0.05)
        return (
            f'<g><rect x="{x - self.box_width / 2:g}" y="{y - BOX_HEIGHT / 2:g}" rx="5" '
            f'width="{self.box_width:g}" height="{BOX_HEIGHT}" fill="{colour}" '
            f'fill-opacity="{tint}" stroke="{colour}" stroke-opacity=".6"/>'
            f'<text x="{x:g}" y="{y - 3:g}" font-size="12" font-weight="600">{html.escape(name)}'
            f'</text><text x="{x:g}" y="{y + 11:g}" font-size="11">{html.escape(detail)}</text></g>'
        )

    def route(self, start: str, end: str) -> list[Point]:
        """From the edge of one box to the nearest edge of the other."""
        (x0, y0), (x1, y1), half = self.centre(start), self.centre(end), self.box_width / 2
        if start == end:
            edge, out = x0 + half, x0 + half + LOOP - 1
            return [(edge, y0 + 8), (out, y0 + 8), (out, y0 - 8), (edge, y0 - 8)]
        if y0 == y1:
            across = math.copysign(half, x1 - x0)
            return [(x0 + across, y0), (x1 - across, y1)]
        down = math.copysign(BOX_HEIGHT / 2, y1 - y0)
        inwards = math.copysign(min(abs(x1 - x0) / 2, half - 8), x1 - x0)
        return [(x0 + inwards, y0 + down), (x1 - inwards, y1 - down)]


def _arrow(points: Sequence[Point]) -> str:
    (x0, y0), (x1, y1) = points[-2:]
    angle = math.degrees(math.atan2(y1 - y0, x1 - x0))
    line = " ".join(f"{x:g},{y:g}" for x, y in points)
    return (
        f'<polyline points="{line}" fill="none" stroke="currentColor"/>'
        f'<path d="M0 0L-6 -3V3Z" transform="translate({x1:g} {y1:g}) rotate({angle:g})"/>'
    )
