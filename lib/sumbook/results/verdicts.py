"""From records to a verdict on each claim, for one scale and one training corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from sumbook.choices import SCALES
from sumbook.errors import UserError, choose
from sumbook.results.checks import Check, Side, Term
from sumbook.results.paper import Claim, Paper, paper_test_sets
from sumbook.results.record import Record, Run
from sumbook.results.systems import System, common_signature, group, on_one_machine, select
from sumbook.scoring.statistics import Combine, Interval, Measure, bootstrap

Status = Literal["held", "reversed", "inconclusive", "not tested", "illustrated"]

LAST_STRETCH = 0.2  # a curve is still clearly improving if, over this last share of the examples,
CLEAR_GAIN = 0.02  # its best validation loss fell by more than this many nats: 2% of perplexity


@dataclass(frozen=True)
class Outcome:
    """What became of one check."""

    check: Check
    status: Status
    reason: str = ""
    found: tuple[Interval, ...] = ()  # for each side that holds a term
    systems: tuple[System, ...] = ()
    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    status: Status
    reason: str
    scale: str | None  # None if no run bears on the claim
    corpus: str
    outcomes: tuple[Outcome, ...] = ()

    @property
    def seeds(self) -> int | None:
        """The fewest seeds of any trained model that the verdict rests on."""
        systems = [
            system for outcome in self.outcomes if outcome.found for system in outcome.systems
        ]
        return min((len(s.records) for s in systems if s.run.kind == "neural"), default=None)


def verdicts(
    paper: Paper, records: Iterable[Record], scale: str | None = None, corpus: str | None = None
) -> list[Verdict]:
    """A verdict for each claim at each scale and corpus that has runs for it, or else just one.

    A corpus that the paper's file does not list, a reader's own, is judged only when named.
    """
    records = list(records)
    scales = [choose("scale", scale, SCALES)] if scale else list(SCALES[1:])
    found = []
    for claim in paper.claims:
        corpora = claim.judged_on or paper.judged_on
        if corpus and corpus in paper.corpora and corpus not in corpora:
            reason = f"It is judged on {' or '.join(corpora)}."
            found.append(Verdict(claim, "not tested", reason, None, corpus))
            continue
        corpora = [corpus] if corpus else corpora
        judged = [judge(paper, claim, records, at, on) for at in scales for on in corpora]
        found += [verdict for verdict in judged if verdict.scale] or judged[:1]
    return found


def judge(
    paper: Paper, claim: Claim, records: Iterable[Record], scale: str, corpus: str
) -> Verdict:
    if claim.illustrated_by:
        return Verdict(claim, "illustrated", f"See {claim.illustrated_by}.", None, corpus)
    if claim.needs:
        return Verdict(claim, "not tested", f"Needs {claim.needs}.", None, corpus)
    if scale == "smoke" or corpus == "sample":
        reason = "A smoke run, or a run on the sample, is not a result."
        return Verdict(claim, "not tested", reason, None, corpus)

    systems = group(
        record
        for record in records
        if (record.run.scale, record.run.corpus) == (scale, corpus) and "test" in record.splits
    )
    outcomes = tuple(_outcome(paper, check, systems, corpus) for check in claim.comparisons)
    statuses = [outcome.status for outcome in outcomes]
    # Every part must hold, so one reversed part settles the claim, even while others are missing.
    order: list[Status] = ["reversed", "not tested", "inconclusive", "held"]
    status = next(status for status in order if status in statuses)

    # One sentence a line, so that what several comparisons share is said once.
    reasons = [line for o in outcomes if o.status == status for line in o.reason.splitlines()]
    if missing := dict.fromkeys(run for outcome in outcomes for run in outcome.missing):
        reasons.append(f"Needs {'; '.join(missing)}.")
    if len(outcomes) > 1 and set(statuses) != {"not tested"}:
        counts = [f"{statuses.count(each)} {each}" for each in order[::-1] if each in statuses]
        reasons.insert(0, f"Of {len(outcomes)} comparisons: {', '.join(counts)}.")
    reason = " ".join(dict.fromkeys(filter(None, reasons)))
    any_runs = any(outcome.systems for outcome in outcomes)
    return Verdict(claim, status, reason, scale if any_runs else None, corpus, outcomes)


def still_improving(run: Run) -> bool:
    """True too for a trained model whose curve is too short to tell."""
    if run.kind == "baseline" or run.stopped_early:
        return False
    points = [(p.examples, p.valid_loss) for p in run.curve if p.valid_loss is not None]
    if len(points) < 2:
        return True
    examples, losses = np.array(points).T
    best = np.minimum.accumulate(losses)
    before = np.interp((1 - LAST_STRETCH) * examples[-1], examples, best)
    return bool(before - best[-1] > CLEAR_GAIN)


def run_fact(run: Run, name: str) -> float | None:
    """What `SYSTEM.run.NAME` means: a figure from the best point of the curve, or from `notes`."""
    facts = dict(run.notes)
    if run.examples:
        facts["seconds_per_example"] = run.train_seconds / run.examples
    if points := [point for point in run.curve if point.valid_loss is not None]:
        best = min(points, key=lambda point: point.valid_loss or 0)
        facts |= best.model_dump() | {"examples_to_best": best.examples}
    return facts[name] if isinstance(facts.get(name), int | float) else None


def _outcome(paper: Paper, check: Check, systems: Sequence[System], corpus: str) -> Outcome:
    chosen: dict[Term, System] = {}
    missing = []
    for term in check.terms:
        if term.published:
            continue
        selector = paper.systems[term.system]
        tested_on = corpus if term.where in ("valid", "test", "run") else term.where
        name = selector.label
        if selector.chapter != paper.chapter:
            name = f"{selector.chapter} {name}"
        if tested_on != corpus:
            name += f" tested on {tested_on}"
        if (system := select(systems, selector, tested_on)) is None:
            missing.append(name)
        elif not _has(system, term):
            missing.append(f"{name} with {term.where} {term.metric}")
        else:
            chosen[term] = system

    used = _distinct(chosen.values())
    if missing:
        return Outcome(check, "not tested", systems=used, missing=tuple(missing))
    try:
        _require_comparable(check, chosen)
        chosen = on_one_machine(chosen)
    except UserError as error:
        return Outcome(check, "not tested", str(error), systems=used)
    used = _distinct(chosen.values())

    intervals = [_interval(paper, side, chosen) for side in check.sides]
    found = tuple(interval for interval, side in zip(intervals, check.sides) if side.terms)
    steps = list(pairwise(intervals if check.rising else intervals[::-1]))
    status: Status = "inconclusive"
    if names := [s.label for s in used if any(still_improving(r.run) for r in s.records)]:
        reason = "\n".join(f"Still improving when training ended: {name}." for name in names)
    elif any(term.where == "run" and len(system.records) < 2 for term, system in chosen.items()):
        reason = "A figure measured once a run has no interval without a second seed."
    elif all(below.high < above.low for below, above in steps):
        status, reason = "held", ""
    elif any(below.low > above.high for below, above in steps):
        status, reason = "reversed", "An interval lies wholly on the wrong side."
    else:
        reason = "An interval spans its threshold."
    return Outcome(check, status, reason, found, used)


def _distinct(systems: Iterable[System]) -> tuple[System, ...]:
    return tuple({id(system): system for system in systems}.values())


def _split(term: Term) -> str:
    return "valid" if term.where == "valid" else "test"


def _has(system: System, term: Term) -> bool:
    if term.where == "run":
        return all(run_fact(record.run, term.metric) is not None for record in system.records)
    return system.has(_split(term), term.metric)


def _require_comparable(check: Check, chosen: dict[Term, System]) -> None:
    for term in check.terms:
        peers = [system for other, system in chosen.items() if other.where == term.where]
        records = [record for system in peers for record in system.records]
        if term.published:
            theirs = paper_test_sets()[term.where]
            ours = {(r.splits["test"].test_set.hash, r.splits["test"].protocol) for r in records}
            if ours != {(theirs.hash, theirs.protocol)}:
                raise UserError(f"Our {term.where} rows or protocol are not the paper's.")
        elif term.where != "run":
            common_signature(peers, _split(term), term.metric)


def _interval(paper: Paper, side: Side, chosen: dict[Term, System]) -> Interval:
    constants = {term: float(paper.figure(term).value) for term in side.terms if term.published}
    terms = [term for term in side.terms if not term.published]
    if not terms:
        value = float(side.evaluate(constants))
        return Interval(value, value, value)

    def combine(*figures: np.ndarray) -> np.ndarray:
        return side.evaluate(constants | dict(zip(terms, figures)))

    runs = [_measures(chosen[term], term) for term in terms]
    trainings = {tuple(r.run.weights or r.id for r in chosen[term].records) for term in terms}
    if len(trainings) == 1:
        # The terms come from the same trained models, so a seed's luck is common to all of them.
        joint = [_Joint(parts[0].kind, parts[0].rows, parts, combine) for parts in zip(*runs)]
        found = bootstrap([joint], np.positive)
    else:
        found = bootstrap(runs, combine)
    return Interval(found.score, found.low, found.high)


def _measures(system: System, term: Term) -> list[Measure]:
    if term.where == "run":
        facts = [run_fact(record.run, term.metric) for record in system.records]
        return [Measure("average", np.array([fact])) for fact in facts]
    return system.measures(_split(term), term.metric)


@dataclass(frozen=True, eq=False)
class _Joint(Measure):
    """Several measures of one trained model, combined before its seed is set beside others."""

    parts: tuple[Measure, ...]
    combine: Combine = field(repr=False)

    @cached_property
    def value(self) -> float:
        return float(self.combine(*(np.array(part.value) for part in self.parts)))

    @cached_property
    def resampled(self) -> np.ndarray:
        return self.combine(*(part.resampled for part in self.parts))
