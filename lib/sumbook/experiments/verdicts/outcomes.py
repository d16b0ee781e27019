"""What became of each comparison of a claim, and the label that they add up to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sumbook.errors import UserError
from sumbook.experiments.records.systems import System
from sumbook.experiments.verdicts.effects import (
    Chosen,
    Find,
    NotRun,
    PaperEffect,
    choose_systems,
    our_effect,
    paper_effect,
)
from sumbook.papers.checks import Check
from sumbook.papers.claims import Claim
from sumbook.papers.paper import Paper
from sumbook.scoring.effects import Effect, holm

Status = Literal[
    "held",
    "partly held",
    "not found",
    "reversed",
    "inconclusive",
    "not testable here",
    "illustrated",
    "not tested",
]
Finding = Literal[
    "held", "smaller", "larger", "not found", "opposite", "inconclusive", "not tested"
]

CLEARLY_SMALLER = 0.5  # an interval below this share of the paper's effect


@dataclass(frozen=True)
class Outcome:
    """What became of one comparison."""

    check: Check
    theirs: PaperEffect | None
    finding: Finding = "not tested"
    effect: Effect | None = None
    chosen: Chosen | None = None
    missing: tuple[str, ...] = ()  # the runs that it waits for
    obstacle: str = ""  # any other reason why it has no effect

    @property
    def systems(self) -> list[System]:
        return list({id(system): system for system in (self.chosen or {}).values()}.values())

    @property
    def sign(self) -> int:
        """The claimed sign of the effect, or 0 if the claim is that it is small."""
        null = self.check.effect.null
        return (self.check.low >= null) - (self.check.high <= null)

    @property
    def expected(self) -> float | None:
        """How far from no effect the paper puts it, in the claimed direction: by its tables, or
        else by its words."""
        null = self.check.effect.null
        stated = self.check.low if self.sign > 0 else self.check.high
        sizes = [
            self.sign * (v - null) for v in (self.theirs.value if self.theirs else null, stated)
        ]
        return next((size for size in sizes if size > 0), None)

    @property
    def leans_to_claim(self) -> bool:
        """Whether our estimate, whatever its interval, is on the claimed side."""
        return self.effect is not None and self.limits[0] < self.effect.score < self.limits[1]

    @property
    def limits(self) -> tuple[float, float]:
        """Outside these, an effect is the opposite of the claim."""
        null = self.check.effect.null
        by_sign = {1: (null, math.inf), -1: (-math.inf, null)}
        return by_sign.get(self.sign, (self.check.low, self.check.high))

    @property
    def reach_to_settle(self) -> float:
        """The half-width of an interval that would decide. It could not hold both no effect and
        the paper's or, failing a figure for that, would keep our estimate clear of the limits."""
        assert self.effect
        found, distance, null = self.effect.interval, self.effect.distance, self.check.effect.null
        if self.expected and found.low <= null <= found.high:
            return distance(null, null + self.sign * self.expected) / 2
        return min(distance(found.score, limit) for limit in (self.check.low, self.check.high))


def outcomes(
    paper: Paper, claim: Claim, checks: Sequence[Check], find: Find, corpus: str
) -> list[Outcome]:
    """An effect counts as opposite only after Holm's correction for the number of checks."""
    measured = [_measured(paper, claim, check, find, corpus) for check in checks]
    corrected = holm([_p_of_opposite(outcome) for outcome in measured])
    return [
        replace(outcome, finding=_finding(outcome, p)) if outcome.effect else outcome
        for outcome, p in zip(measured, corrected)
    ]


def status_of(parts: Sequence[Outcome]) -> Status:
    findings = {part.finding for part in parts}
    if "not tested" in findings:
        return "not tested"
    if findings == {"held"}:
        return "held"
    if findings & {"held", "smaller", "larger"}:
        return "partly held"
    mixed = any(part.sign and part.leans_to_claim for part in parts)
    if "opposite" in findings and not mixed:
        return "reversed"
    return "inconclusive" if "inconclusive" in findings else "not found"


def _measured(paper: Paper, claim: Claim, check: Check, find: Find, corpus: str) -> Outcome:
    outcome = Outcome(check, paper_effect(paper, check.effect, corpus, claim.in_paper))
    try:
        chosen = choose_systems(paper, check.effect, find, corpus)
    except NotRun as missing:
        return replace(outcome, missing=missing.args)
    except UserError as error:
        return replace(outcome, obstacle=str(error))
    if any(term.split == "run" and len(system.records) < 2 for term, system in chosen.items()):
        obstacle = "A figure measured once a run has no interval without a second seed."
        return replace(outcome, chosen=chosen, obstacle=obstacle)
    return replace(outcome, chosen=chosen, effect=our_effect(paper, check.effect, chosen))


def _p_of_opposite(outcome: Outcome) -> float:
    if outcome.effect is None or outcome.leans_to_claim:
        return 1.0
    return max(outcome.effect.p(limit) for limit in outcome.limits if math.isfinite(limit))


def _finding(outcome: Outcome, p_of_opposite: float) -> Finding:
    assert outcome.effect
    check, found = outcome.check, outcome.effect.interval
    inside = check.low < found.low and found.high < check.high
    if p_of_opposite < 0.05:
        return "opposite"
    if not outcome.sign:
        return "held" if inside else "inconclusive"

    def sizes(*ends: float) -> list[float]:
        """Measured from no effect, in the claimed direction."""
        return sorted(outcome.sign * (end - check.effect.null) for end in ends)

    (low, high), (least, most) = sizes(found.low, found.high), sizes(check.low, check.high)
    expected = outcome.expected or 0
    if low <= 0:
        return "not found" if high < expected else "inconclusive"
    if high < max(least, CLEARLY_SMALLER * expected):
        return "smaller"
    if low > most:
        return "larger"
    return "held" if inside else "inconclusive"
