"""Verdicts as a chapter shows them. Each call reads the published records, unless given others."""

from collections import Counter
from typing import get_args

from sumbook.display.blocks import Sentence
from sumbook.display.published import Records, published_unless
from sumbook.experiments.records.comparable import comparable_runs
from sumbook.experiments.verdicts import prose
from sumbook.experiments.verdicts.claims import judge, scored_systems
from sumbook.experiments.verdicts.outcomes import Status
from sumbook.papers import get_paper


def claims_sentence(chapter: str, records: Records = None, *, scale: str | None = None) -> Sentence:
    """A count of the verdicts at one scale, each claim on the first corpus listed for it."""
    paper, records = get_paper(chapter), list(published_unless(records))
    at = comparable_runs(chapter, records, scale, paper.judged_on[0])
    systems = scored_systems(records)
    found = [
        judge(paper, claim, systems, at.scale, paper.corpora_for(claim)[0])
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


def say(chapter: str, template: str, records: Records = None) -> Sentence:
    """A sentence whose {abs.test.rouge1} and {claim 2} are filled in from the records."""
    return Sentence(prose.fill(chapter, template, published_unless(records)))
