"""Keeping sentences true to the records.

A sentence may take its numbers from them, as in "ABS scores {abs.test.rouge1}". One in fixed words
has a comment beside it, which `guards` checks: "rests on rush2015: claim 2 held".
"""

import re
from collections.abc import Iterable
from copy import copy
from functools import partial
from typing import Self

from sumbook.errors import UserError, choose
from sumbook.experiments.records.record import Record
from sumbook.experiments.records.systems import select
from sumbook.experiments.replication import get_replication
from sumbook.experiments.replication.checks import Expression, parse_expression
from sumbook.experiments.replication.claims import Claim
from sumbook.experiments.verdicts.claims import Verdict, judge, scored_systems
from sumbook.experiments.verdicts.outcomes import NotRun, choose_systems, our_effect, paper_effect

SCALE = "cpu"  # the scale that the book's sentences speak of


class NotCompared(Exception):
    """The message says why the figures of an expression cannot stand together."""


class Facts:
    """What the records say of CHAPTER/CORPUS. With CHAPTER alone, a figure is from its main
    corpus, and a verdict from the claim's."""

    def __init__(self, subject: str, records: Iterable[Record]) -> None:
        chapter, _, corpus = subject.partition("/")
        self.paper = get_replication(chapter)
        self.scale = self.paper.only_scale or SCALE
        self.named = choose("corpus", corpus, self.paper.corpora) if corpus else None
        self.systems = scored_systems(r for r in records if r.run.scale == self.scale)

    def on(self, corpus: str) -> Self:
        """The same, of models trained on this corpus, if one is given."""
        other = copy(self)
        other.named = choose("corpus", corpus, self.paper.corpora) if corpus else self.named
        return other

    def verdict(self, number: str) -> Verdict:
        claims = {str(claim.number): claim for claim in self.paper.claims}
        claim = claims[choose("claim", number, claims)]
        corpus = self.named or self.paper.corpus_for(claim, self.scale)
        if corpus not in self.paper.corpora_for(claim):
            raise ValueError(f"claim {number} is not judged on {corpus}")
        return judge(self.paper, claim, self.systems, self.scale, corpus)

    def value(self, expression: Expression) -> float:
        """From each system's mean over its seeds."""
        corpus = self.named or self.paper.judged_on[0]
        find = partial(select, [system for system in self.systems if system.run.corpus == corpus])
        for term in (term for term in expression.terms if not term.published):
            system = find(self.paper.selector(term.system), term.other_corpus or corpus)
            if system and not system.has(term.split, term.metric):  # a slip, not a missing run
                raise ValueError(f"{system.label} has no {term.where} {term.metric}")
        try:
            chosen = choose_systems(self.paper, expression, find, corpus)
        except UserError as error:
            raise NotCompared(error) from None
        return our_effect(self.paper, expression, chosen).score

    def fill(self, template: str, claim: Claim | None = None) -> str:
        """A field is {claim N}, or {EXPRESSION @CORPUS:FORMAT}, whose last two parts are optional.
        In a claim's sentence the corpus is by default the claim's, and may be `paper`."""
        usual = self.paper.corpus_for(claim, self.scale) if claim else ""

        def field(found: re.Match[str]) -> str:
            if number := re.fullmatch(r"claim (\d+)", found[1]):
                return self.verdict(number[1]).label
            text, _, form = found[1].partition(":")
            text, _, corpus = text.partition(" @")
            expression = parse_expression(text)
            if not (claim and corpus == "paper"):
                value = self.on(corpus or usual).value(expression)
            elif theirs := paper_effect(self.paper, expression, usual, claim.in_paper):
                value = theirs.value
            else:
                raise ValueError(f"the paper gives no figure for {text}")
            return format(value, form or (".1f" if claim else ".2f")).replace("-", "−")

        return re.sub(r"\{([^{}]+)\}", field, template)

    def say(self, template: str, claim: Claim | None = None) -> str:
        """The filled sentence or, if the records cannot fill it, why not."""
        try:
            return self.fill(template, claim)
        except NotRun as missing:
            command = f"sumbook campaign --chapter {self.paper.chapter}"
            return f"Not run: {missing.args[0]}. The command is “{command}”."
        except NotCompared as error:
            return f"Not compared. {error}"
