"""A comparison's forest plot: our interval on each corpus, and the paper's effect, on one axis.

It is SVG in the text's own colour, with no script, so it suits any width and either theme.
"""

import math
from collections.abc import Callable, Sequence
from html import escape
from itertools import combinations

from sumbook.display.blocks import unbroken
from sumbook.display.names import metric_label
from sumbook.display.verdicts import words
from sumbook.experiments.replication import Replication
from sumbook.experiments.replication.checks import Check
from sumbook.experiments.verdicts.claims import Verdict
from sumbook.experiments.verdicts.outcomes import status_of

OURS, THEIRS, CLAIMED = "#1e90e6", "#d97a00", "#2e9e5b4d"
KEY = (
    f'A <span style="color:{OURS}">blue</span> line is our 95% interval, and the '
    f'<span style="background:{CLAIMED}">green</span> is where the claim puts the effect.'
)
TELLING = ("opposite", "not found", "smaller", "larger", "inconclusive", "held")  # most first


def deciding(verdicts: Sequence[Verdict]) -> list[int]:
    """The places of a claim's first comparison, and of the fewest others with which it would give
    each of these verdicts. Of as few, they are those that tell most against the claim."""

    def agrees(places: list[int]) -> bool:
        return all(status_of([v.outcomes[i] for i in places]) == v.status for v in verdicts)

    def mildness(places: list[int]) -> int:
        return sum(TELLING.index(v.outcomes[i].finding) for v in verdicts for i in places)

    count = len(verdicts[0].outcomes)
    for more in range(count):
        choices = ([0, *others] for others in combinations(range(1, count), more))
        if agreeing := list(filter(agrees, choices)):
            return min(agreeing, key=mildness)
    raise ValueError("these verdicts do not come from their comparisons")


def deciding_plot(paper: Replication, verdicts: Sequence[Verdict]) -> str:
    """Of one claim's verdicts, those that their comparisons gave. It is empty if none did."""
    if not (measured := [verdict for verdict in verdicts if verdict.is_measured]):
        return ""
    return "".join(plot(paper, measured, measured[0].outcomes[i].check) for i in deciding(measured))


def plot(
    paper: Replication, verdicts: Sequence[Verdict], check: Check, advice: bool = False
) -> str:
    """A row for each verdict that measured this comparison. With `advice`, an inconclusive row
    says what would settle it."""
    ours = [
        (verdict, outcome, outcome.effect.interval)
        for verdict in verdicts
        for outcome in verdict.outcomes
        if outcome.effect and _is_same(outcome.check, check)
    ]
    if not ours:
        return ""
    theirs = list(dict.fromkeys(outcome.theirs.value for _, outcome, _ in ours if outcome.theirs))
    values = [end for *_, found in ours for end in (found.low, found.high)]
    values += [*theirs, check.effect.null, *filter(math.isfinite, (check.low, check.high))]
    place, ticks = axis(values, logarithmic=check.effect.is_ratio and min(values) > 0)

    def number(value: float) -> str:
        digits = 3 if check.effect.terms[0].metric.endswith("loss") else 2
        return f"{value:.{digits}f}".replace("-", "−")

    start, end, null = map(place, (check.low, check.high, check.effect.null))
    ground = (
        f'<rect x="{start}%" width="{end - start:.1f}%" height="100%" fill="{CLAIMED}"/>'
        f'<line x1="{null}%" x2="{null}%" y2="100%" stroke="currentColor"/>'
    )
    term = check.effect.terms[0]
    _, _, other = verdicts[0].claim.in_paper.get(f"{term.where}.{term.metric}", "").partition(".")
    whose = f"The paper, in {metric_label(paper, other)}" if other else "The paper"
    rows = [
        _row(
            f"{whose}: {number(value)}",
            f'{ground}<svg x="{place(value)}%" y="50%" style="overflow:visible">'
            f'<path d="M0 -7L7 0L0 7L-7 0Z" fill="{THEIRS}"/></svg>',
        )
        for value in theirs
    ]
    for verdict, outcome, found in ours:
        text = f"{escape(words.corpus_name(paper, verdict))}: {number(found.score)} "
        text += f'<span style="white-space:nowrap">({number(found.low)} to {number(found.high)})'
        text += f",</span> <b>{words.finding(outcome)}</b>" if verdict.is_measured else "</span>"
        if advice and verdict.is_measured and (settling := words.to_settle(outcome)):
            text += f". {settling}"
        marks = (
            f'<line x1="{place(found.low)}%" x2="{place(found.high)}%" y1="50%" y2="50%" '
            f'stroke="{OURS}" stroke-width="3"/>'
            f'<circle cx="{place(found.score)}%" cy="50%" r="4" fill="{OURS}"/>'
        )
        rows.append(_row(text, ground + marks))
    scale = "".join(
        f'<line x1="{place(tick)}%" x2="{place(tick)}%" y2="4" stroke="currentColor"/>'
        f'<text x="{place(tick)}%" y="17">{f"{tick:g}".replace("-", "−")}</text>'
        for tick in ticks
    )
    line = '<line x2="100%" stroke="currentColor"/>'
    limits = {"above": check.low, "below": check.high}
    claimed = " and ".join(f"{side} {at:g}" for side, at in limits.items() if math.isfinite(at))
    claimed = f"Our test of the claim: {claimed}".replace("-", "−")
    rows.append(_row(claimed, f'{line}<g fill="currentColor" text-anchor="middle">{scale}</g>'))
    title = f'<div style="font-weight:600">{unbroken(words.comparison(paper, ours[0][1]))}</div>'
    style = "font-size:.85em;margin:.7em 0"
    return f'<div class="sumbook-plot" style="{style}">{title}{"".join(rows)}</div>'


def axis(
    values: Sequence[float], logarithmic: bool
) -> tuple[Callable[[float], float], list[float]]:
    """What gives a value's place, in percent of the width, and the round values to mark."""
    base = 10 if logarithmic and max(values) > 16 * min(values) else 2

    def scaled(value: float) -> float:
        return math.log(value, base) if logarithmic and value > 0 else value

    low, high = scaled(min(values)), scaled(max(values))
    span = high - low or 1
    low, high = low - span / 6, high + span / 6  # so that a claim's range shows past its limit
    power = 10 ** math.floor(math.log10(span / 4))
    step = next(times * power for times in (1, 2, 5, 10) if times * power >= span / 4)
    step = max(step, 1) if logarithmic else step
    inside = range(math.ceil((low + span / 16) / step), math.floor((high - span / 16) / step) + 1)

    def place(value: float) -> float:
        return round(min(max(100 * (scaled(value) - low) / (high - low), 0), 100), 1)

    return place, [base ** (i * step) if logarithmic else i * step for i in inside]


def _is_same(one: Check, other: Check) -> bool:
    return (one.text, one.effect.terms) == (other.text, other.effect.terms)


def _row(text: str, marks: str) -> str:
    """Words and their marks side by side or, on a phone, one under the other."""
    return (
        '<div style="display:flex;flex-wrap:wrap;column-gap:1em">'
        f'<div style="flex:1 1 22em;min-width:0">{text}</div>'
        '<div style="flex:1 1 16em;position:relative;min-height:1.65em"><svg aria-hidden="true" '
        f'style="position:absolute;width:100%;height:100%;max-width:none">{marks}</svg></div></div>'
    )
