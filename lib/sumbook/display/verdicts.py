"""Verdicts as a chapter shows them. Each call reads the published records, unless given others."""

from collections import Counter
from dataclasses import dataclass
from typing import get_args

from sumbook.display.citing import Citable
from sumbook.display.reports import scoreboard
from sumbook.display.reports.formats import Table
from sumbook.display.reports.tables import setting
from sumbook.display.tables import Records, Sentence, published_unless
from sumbook.experiments.verdicts import prose
from sumbook.experiments.verdicts.claims import judge, scored_systems
from sumbook.experiments.verdicts.outcomes import Status
from sumbook.papers import get_paper


@dataclass(frozen=True, repr=False)
class Claims(Citable, scoreboard.Linked):
    """A table whose rows the scoreboard links to, with its "Cite this" box."""


def claims_table(
    chapter: str, records: Records = None, *, scale: str | None = None, corpus: str | None = None
) -> Table:
    table = scoreboard.claims_table(chapter, published_unless(records), scale=scale, corpus=corpus)
    return Claims(**vars(table), chapters=[chapter])


def claims_sentence(chapter: str, records: Records = None, *, scale: str | None = None) -> Sentence:
    """A count of the verdicts at one scale, each claim on the first corpus listed for it."""
    paper, records = get_paper(chapter), list(published_unless(records))
    at = setting(chapter, records, scale, paper.judged_on[0])
    systems = scored_systems(records)
    found = [
        judge(paper, claim, systems, at.scale, (claim.judged_on or paper.judged_on)[0])
        for claim in paper.claims
        if not claim.own_question
    ]
    counts = Counter(verdict.status for verdict in found)
    tally = ", ".join(f"{counts[status]} {status}" for status in get_args(Status) if counts[status])
    text = f"Of the paper's {len(found)} claims: {tally}."
    for verdict in found:
        if verdict.label != verdict.status:
            text += f" Claim {verdict.claim.number}: {verdict.label}."
    if corpora := dict.fromkeys(verdict.corpus for verdict in found if verdict.scale):
        text += f" Scale {at.scale}, trained on {' or '.join(map(paper.trained_on, corpora))}."
    return Sentence(text)


def all_claims(records: Records = None) -> scoreboard.Scoreboard:
    return scoreboard.Scoreboard(published_unless(records))


def confirmations(records: Records = None) -> Sentence:
    return Sentence(all_claims(records).confirmations())


def say(chapter: str, template: str, records: Records = None) -> Sentence:
    """A sentence whose {abs.test.rouge1} and {claim 2} are filled in from the records."""
    return Sentence(prose.fill(chapter, template, published_unless(records)))
