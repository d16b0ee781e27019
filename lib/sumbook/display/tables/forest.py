"""Forest plots: for each effect, our interval beside the paper's mark.

They are SVG in the text's own colour, with no script, so they suit any width and either theme.
"""

from collections.abc import Sequence

from sumbook.display.blocks import unbroken
from sumbook.display.tables.cells import ForestRow

OURS, THEIRS, CLAIMED = "#1e90e6", "#d97a00", "#2e9e5b"
ROW = "display:flex;flex-wrap:wrap;align-items:center;gap:0 1em;margin:.3em 0"
KEY = (
    f'<span style="color:{OURS}">●</span>&nbsp;ours, with its 95% interval. '
    f'<span style="color:{THEIRS}">◇</span>&nbsp;the paper’s. The upright line is no effect, and '
    f'the claim is that the effect lies in the <span style="background:{CLAIMED}30">green</span>.'
)


def forest(rows: Sequence[ForestRow], among: Sequence[ForestRow] = ()) -> str:
    """Rows with one unit have one scale, which those of `among` share."""
    return "".join(
        beside(unbroken(row.name), track(row, [r for r in (*rows, *among) if r.unit == row.unit]))
        for row in rows
    )


def beside(words: str, plot: str) -> str:
    """Two pieces of HTML side by side or, on a phone, one under the other."""
    return (
        f'<div style="{ROW}"><div style="flex:1 1 16em;min-width:0;font-size:.9em">{words}</div>'
        f'<div style="flex:1 1 16em;min-width:0">{plot}</div></div>'
    )


def track(row: ForestRow, on_scale_of: Sequence[ForestRow] = ()) -> str:
    """One row's plot, with no effect in the middle, and its figures underneath."""
    reach = max(
        abs(value - each.null)
        for each in (row, *on_scale_of)
        for value in (each.ours.low, each.ours.high, each.theirs)
        if value is not None
    )

    def place(value: float) -> float:
        return round(min(max(50 + 46 * (value - row.null) / (reach or 1), 0), 100), 1)

    score, low, high = map(row.number, (row.ours.score, row.ours.low, row.ours.high))
    words = f"ours {score} ({low} to {high})"
    start, end = map(place, row.claimed)
    marks = [
        f'<rect x="{start}%" width="{end - start:.1f}%" height="20" fill="{CLAIMED}30"/>',
        '<line x2="100%" y1="20" y2="20" stroke="currentColor" opacity=".3"/>',
        '<line x1="50%" x2="50%" y2="20" stroke="currentColor"/>',
        f'<line x1="{place(row.ours.low)}%" x2="{place(row.ours.high)}%" y1="10" y2="10" '
        f'stroke="{OURS}" stroke-width="2.5"/>',
        f'<circle cx="{place(row.ours.score)}%" cy="10" r="4" fill="{OURS}"/>',
    ]
    if row.theirs is not None:
        words += f", paper {row.number(row.theirs)}"
        marks.append(
            f'<svg x="{place(row.theirs)}%" y="10" style="overflow:visible"><path fill="none" '
            f'd="M0 -7L7 0L0 7L-7 0Z" stroke="{THEIRS}" stroke-width="2"/></svg>'
        )
    return (
        f'<svg width="100%" height="21" aria-hidden="true" style="display:block">{"".join(marks)}'
        f'</svg><div style="font-size:.8em;text-align:center">{words}</div>'
    )
