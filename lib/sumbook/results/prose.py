"""Keeping sentences true to the records.

A sentence may take its numbers from them, as in "ABS scores {abs.test.rouge1}". One in fixed words
has a comment beside it, which a test checks: "rests on rush2015: claim 2 held".
"""

import re
from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean
from typing import get_args

from sumbook.errors import choose
from sumbook.results.checks import Side, Term, parse, parse_side
from sumbook.results.paper import Selector, load_paper
from sumbook.results.record import Record
from sumbook.results.systems import MixedHardware, System, on_one_machine, select
from sumbook.results.tables import setting
from sumbook.results.verdicts import Status, judge, run_fact

SCALE = "cpu"  # the scale that the book's sentences speak of
COMMENT = re.compile(r"(?:<!--|#)\s*rests on (\S+): *(.+?)\s*(?:-->|$)", re.MULTILINE)


class NotRun(Exception):
    """The message names the system that has no record."""


class Facts:
    """What the records say of CHAPTER, on its main corpus, or of CHAPTER/CORPUS."""

    def __init__(self, subject: str, records: Iterable[Record]) -> None:
        chapter, _, corpus = subject.partition("/")
        self.paper, self.records = load_paper(chapter), list(records)
        corpus = choose("corpus", corpus, self.paper.corpora) if corpus else self.paper.judged_on[0]
        self.at = setting(chapter, self.records, self.paper.only_scale or SCALE, corpus)

    def status(self, number: str) -> Status:
        claims = {str(claim.number): claim for claim in self.paper.claims}
        claim, scale = claims[choose("claim", number, claims)], self.at.scale
        corpus = self.paper.corpus_for(claim, scale)
        return judge(self.paper, claim, self.records, scale, corpus).status

    def value(self, side: Side) -> float:
        ours = on_one_machine({t: self._system(t) for t in side.terms if not t.published})
        values = {t: float(self.paper.figure(t).value) for t in side.terms if t.published}
        return float(side.evaluate(values | {t: _mean(system, t) for t, system in ours.items()}))

    def _system(self, term: Term) -> System:
        variant = Selector(chapter=self.paper.chapter, variant=term.system.replace("_", "-"))
        selector = self.paper.systems.get(term.system, variant)
        at_home = term.where in ("valid", "test", "run")
        if system := select(self.at.systems, selector, self.at.corpus if at_home else term.where):
            return system
        raise NotRun(selector.label + ("" if at_home else f" on {term.where}"))


def _mean(system: System, term: Term) -> float:
    """Over the seeds."""
    split = "valid" if term.where == "valid" else "test"
    if term.where == "run":
        facts = [run_fact(record.run, term.metric) for record in system.records]
        if None not in facts:
            return fmean(fact or 0 for fact in facts)
    elif system.has(split, term.metric):
        return fmean(record.scores[split][term.metric].score for record in system.records)
    raise ValueError(f"{system.label} has no {term.where} {term.metric}")


def fill(chapter: str, template: str, records: Iterable[Record]) -> str:
    """A field is {claim N} or {EXPRESSION}, which may end in a format such as `:+.1f`."""
    facts = Facts(chapter, records)

    def field(found: re.Match[str]) -> str:
        if claim := re.fullmatch(r"claim (\d+)", found[1]):
            return facts.status(claim[1])
        expression, _, form = found[1].partition(":")
        return format(facts.value(parse_side(expression)), form or ".2f")

    try:
        return re.sub(r"\{([^{}]+)\}", field, template)
    except NotRun as missing:
        command = f"sumbook campaign --chapter {facts.paper.chapter}"
        return f"Not run: {missing}. The command is “{command}”."
    except MixedHardware as error:
        return f"Not compared. {error}"


def objection(chapter: str, statement: str, records: Iterable[Record]) -> str | None:
    """Why the records do not give a statement: "claim N STATUS", or a check on mean scores."""
    facts = Facts(chapter, records)
    if claim := re.fullmatch(r"claim (\d+) (.+)", statement):
        stated, found = choose("verdict", claim[2], get_args(Status)), facts.status(claim[1])
        return None if found == stated else f"claim {claim[1]} is now {found}"
    try:
        for check in parse(statement):
            values = [facts.value(side) for side in check.sides]
            if not all(a < b for a, b in pairwise(values if check.rising else values[::-1])):
                return f"the sides are now {', '.join(f'{value:.2f}' for value in values)}"
    except NotRun as missing:
        return f"{missing} has no record"
    except MixedHardware as error:
        return str(error)
    return None


def statements(text: str) -> list[tuple[str, str]]:
    """The chapter and the statement of each "rests on" comment in a text."""
    return COMMENT.findall(text)
