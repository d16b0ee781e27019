"""Each comparison of a claim: our effect, the paper's, and the label that they add up to."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sumbook.errors import UserError
from sumbook.experiments.records.metrics import stored_as
from sumbook.experiments.records.systems import System, common_signature
from sumbook.experiments.replication import Replication, all_replications
from sumbook.experiments.replication.checks import Check, Expression, Term
from sumbook.experiments.replication.claims import Claim, Figure, Selector, paper_test_sets
from sumbook.scoring.effects import Effect, Ratio, effect, holm

Chosen = Mapping[Term, System]
Find = Callable[[Selector, str], System | None]  # a system, by the corpus that it was tested on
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


class NotRun(Exception):
    """Each of `args` names a run that has no record."""


@dataclass(frozen=True)
class PaperEffect:
    value: float
    sources: tuple[str, ...]  # the tables that it is computed from


def choose_systems(paper: Replication, expression: Expression, find: Find, corpus: str) -> Chosen:
    """The system behind each term of ours. Raises `NotRun`, or `UserError` if the systems'
    figures cannot be compared."""
    chosen, missing = {}, []
    for term in (term for term in expression.terms if not term.published):
        selector = paper.selector(term.system)
        if system := find(selector, term.other_corpus or corpus):
            chosen[term] = system
        if not system or not system.has(term.split, term.metric):
            name = selector.label
            if selector.chapter != paper.chapter:
                name = f"{selector.chapter} {name}"
            if term.other_corpus:
                name += f" tested on {term.other_corpus}"
            missing.append(f"{name} with {term.where} {term.metric}" if system else name)
    if missing:
        raise NotRun(*dict.fromkeys(missing))
    _require_comparable(expression, chosen)
    return _pair_timings(chosen)


def our_effect(paper: Replication, expression: Expression, chosen: Chosen) -> Effect:
    constants = {t: float(paper.figure(t).value) for t in expression.terms if t.published}
    figures = []
    for term, system in chosen.items():
        seeds = system.seeds(term.split, term.metric)
        figures.append(replace(seeds, models="timed") if _is_timing(term) else seeds)

    def combine(*means: float) -> float:
        return expression.evaluate(constants | dict(zip(chosen, means)))

    found = effect(figures, combine)
    return Ratio.of(found) if expression.is_ratio and found.score > 0 else found


def paper_effect(
    paper: Replication, expression: Expression, corpus: str, in_paper: Mapping[str, str]
) -> PaperEffect | None:
    """The same expression over published figures. Terms that we score on one test set must have
    their figures from one test set too."""
    figures = {term: paper.figure(term) for term in expression.terms if term.published}
    ours = [term for term in expression.terms if not term.published]
    if corpus == paper.second_arm:  # both arms answer to the same published effect
        corpus = paper.judged_on[0]
    for where in dict.fromkeys(term.where for term in ours):
        terms = [term for term in ours if term.where == where]
        theirs = [_as_in_paper(term, in_paper) for term in terms]
        for test_set in _test_sets(theirs[0], corpus):
            found = [_figure(paper, term, test_set) for term in theirs]
            if all(found):
                figures |= dict(zip(terms, filter(None, found)))
                break
        else:
            return None
    values = {
        term: math.log(figure.value) if term.metric == "loss" else float(figure.value)
        for term, figure in figures.items()
    }
    sources = dict.fromkeys(f"{figure.paper}, {figure.source}" for figure in figures.values())
    return PaperEffect(expression.evaluate(values), tuple(sources))


def _as_in_paper(term: Term, in_paper: Mapping[str, str]) -> Term:
    usual = f"{in_paper.get(term.where, term.where)}.{stored_as(term.metric)}"
    where, metric = in_paper.get(f"{term.where}.{term.metric}", usual).split(".")
    return Term(in_paper.get(term.system, term.system), where, metric)


def _test_sets(term: Term, corpus: str) -> Sequence[str]:
    if term.other_corpus:
        return [term.other_corpus]
    known = paper_test_sets().items()
    return [name for name, each in known if each.split == term.split and corpus in each.corpora]


def _figure(paper: Replication, term: Term, test_set: str) -> Figure | None:
    """The paper's own figure, or else another paper's for the same system."""
    wanted = paper.selector(term.system), test_set, term.metric
    figures = (figure for each in (paper, *all_replications()) for figure in each.figures)
    return next((f for f in figures if (f.ours, f.test_set, f.metric) == wanted), None)


def _require_comparable(expression: Expression, chosen: Chosen) -> None:
    for term in expression.terms:
        systems = [system for other, system in chosen.items() if other.where == term.where]
        if term.published:
            theirs = paper_test_sets()[term.where]
            scored = [record.splits["test"] for system in systems for record in system.records]
            if {(s.test_set.hash, s.protocol) for s in scored} != {(theirs.hash, theirs.protocol)}:
                raise UserError(f"Our {term.where} rows or protocol are not the paper's.")
        elif term.split != "run":
            common_signature(systems, term.split, term.metric)


def _is_timing(term: Term) -> bool:
    return term.split == "run" and "seconds" in term.metric


def _pair_timings(chosen: Chosen) -> Chosen:
    """Of timed systems, keep the seeds that all of them ran on one kind of hardware."""
    timed = {
        term: {(r.run.seed, r.run.provenance.hardware): r for r in system.records}
        for term, system in chosen.items()
        if _is_timing(term)
    }
    if not timed:
        return chosen
    if not (shared := sorted(set.intersection(*map(set, timed.values())))):
        raise UserError("The runs were timed on different hardware.")
    paired = {term: System(tuple(runs[key] for key in shared)) for term, runs in timed.items()}
    return {**chosen, **paired}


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
    paper: Replication, claim: Claim, checks: Sequence[Check], find: Find, corpus: str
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


def _measured(paper: Replication, claim: Claim, check: Check, find: Find, corpus: str) -> Outcome:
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
