"""An expression's value: ours, from the records, and the paper's own, from its tables."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from sumbook.errors import UserError
from sumbook.experiments.records.metrics import stored_as
from sumbook.experiments.records.systems import System, common_signature
from sumbook.papers import all_papers
from sumbook.papers.checks import Expression, Term
from sumbook.papers.claims import Figure, Selector, paper_test_sets
from sumbook.papers.paper import Paper
from sumbook.scoring.effects import Effect, Ratio, effect

Chosen = Mapping[Term, System]
Find = Callable[[Selector, str], System | None]  # a system, by the corpus that it was tested on


class NotRun(Exception):
    """Each of `args` names a run that has no record."""


@dataclass(frozen=True)
class PaperEffect:
    value: float
    sources: tuple[str, ...]  # the tables that it is computed from


def choose_systems(paper: Paper, expression: Expression, find: Find, corpus: str) -> Chosen:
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


def our_effect(paper: Paper, expression: Expression, *choices: Chosen) -> Effect:
    """With two choices of systems, it is the first's effect less the second's."""
    constants = {t: float(paper.figure(t).value) for t in expression.terms if t.published}
    figures = []
    for chosen in choices:
        for term, system in chosen.items():
            seeds = system.seeds(term.split, term.metric)
            figures.append(replace(seeds, models="timed") if _is_timing(term) else seeds)

    def combine(*means: float) -> float:
        each = iter(means)
        first, *others = (
            expression.evaluate(constants | {term: next(each) for term in chosen})
            for chosen in choices
        )
        return first - sum(others)

    found = effect(figures, combine)
    is_ratio = expression.is_ratio and len(choices) == 1 and found.score > 0
    return Ratio.of(found) if is_ratio else found


def paper_effect(
    paper: Paper, expression: Expression, corpus: str, in_paper: Mapping[str, str]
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


def _figure(paper: Paper, term: Term, test_set: str) -> Figure | None:
    """The paper's own figure, or else another paper's for the same system."""
    wanted = paper.selector(term.system), test_set, term.metric
    figures = (figure for each in (paper, *all_papers()) for figure in each.figures)
    return next((f for f in figures if (f.ours, f.test_set, f.metric) == wanted), None)


def _require_comparable(expression: Expression, chosen: Chosen) -> None:
    for term in expression.terms:
        if term.published:
            theirs = paper_test_sets()[term.where]
            systems = [system for other, system in chosen.items() if other.where == term.where]
            scored = [record.splits["test"] for system in systems for record in system.records]
            if {(s.test_set.hash, s.protocol) for s in scored} != {(theirs.hash, theirs.protocol)}:
                raise UserError(f"Our {term.where} rows or protocol are not the paper's.")
        elif term.split != "run":
            systems = [system for other, system in chosen.items() if other.where == term.where]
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
