"""A paper's claims in cards, tables and sentences, by default from the published records."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from sumbook.display.blocks import Sentence
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.scores import ONE_SEED, command_note, record_ids
from sumbook.display.tables.table import Cell, Cite, Strong, Table
from sumbook.display.verdicts import words
from sumbook.display.verdicts.cards import Card, Cards
from sumbook.experiments.records.record import load_records
from sumbook.experiments.records.systems import System
from sumbook.experiments.replication import Replication, get_replication
from sumbook.experiments.verdicts.claims import Verdict, verdicts
from sumbook.experiments.verdicts.prose import Facts


def claims_table(
    chapter: str,
    records: Records = None,
    *,
    scale: str | None = None,
    corpus: str | None = None,
    numbers: Sequence[int] | None = None,
) -> Cards:
    """Each claim, or each of `numbers`, at each scale and corpus that has runs for it. On a web
    page, a claim's card is `#claim-N`."""
    paper, records = get_replication(chapter), published_unless(records)
    claims = {claim.number: claim for claim in paper.claims}
    asked = paper.model_copy(update={"claims": [claims[number] for number in numbers or claims]})
    found = verdicts(asked, records, scale, corpus)

    facts = Facts(chapter, records)
    has_the_books = {record.id for record in load_records()} <= {record.id for record in records}
    is_written = has_the_books and scale in (None, facts.scale) and corpus is None
    table = claim_cards(paper, found, _caption(paper, found), facts if is_written else None)
    if any(v.missing for v in found) and scale != "smoke" and corpus in (None, *paper.corpora):
        table.notes.append(command_note(scale or "cpu", chapter))
    return replace(table, captioned=False)


def claim_cards(
    paper: Replication, found: Sequence[Verdict], caption: str, facts: Facts | None = None
) -> Cards:
    """With `facts`, which must be the book's, each claim has its written sentence."""
    cards = [
        Card(paper, list(each), facts.say(claim.found, claim) if facts else "")
        for claim, each in groupby(found, lambda verdict: verdict.claim)
    ]
    rows: list[dict[str, Cell]] = [
        {
            "Claim": words.claim_text(verdict.claim),
            "What we found": (card.found if verdict is card.verdicts[0] else "") or verdict.reason,
            "Trained on": _basis(paper, verdict),
            "Verdict": Strong(verdict.label),
            "Records": record_ids(*_systems(verdict)),
        }
        for card in cards
        for verdict in card.verdicts
    ]
    columns = ["Claim", "What we found", "Trained on", "Verdict"]
    return Cards(caption, columns, rows, _notes(found), cite=_cite(found), cards=cards)


def comparisons_table(
    chapter: str, records: Records = None, *, scale: str | None = None, corpus: str | None = None
) -> Table:
    """A row for each comparison of each claim: our effect beside the paper's."""
    paper = get_replication(chapter)
    found = verdicts(paper, published_unless(records), scale, corpus)
    rows: list[dict[str, Cell]] = [
        {
            "Claim": str(verdict.claim.number),
            "Verdict": verdict.label,
            "Comparison": words.comparison(paper, outcome),
            "Ours": outcome.effect.interval,
            "Paper": f"{outcome.theirs.value:.2f}" if outcome.theirs else None,
            "Finding": words.finding(outcome),
            "Trained on": _basis(paper, verdict),
            "Paper source": "; ".join(outcome.theirs.sources) if outcome.theirs else None,
            "Records": record_ids(*outcome.systems),
        }
        for verdict in found
        for outcome in verdict.outcomes
        if outcome.effect
    ]
    columns = ["Claim", "Verdict", "Comparison", "Ours", "Paper", "Finding", "Trained on"]
    wrap = {"Verdict": 6, "Comparison": 13, "Finding": 6, "Trained on": 7}
    notes = ["Brackets hold 95% intervals, over rows and seeds.", *_notes(found)]
    return Table(_caption(paper, found), columns, rows, notes, wrap, cite=_cite(found))


def say(chapter: str, template: str, records: Records = None) -> Sentence:
    """A sentence whose {abs.test.rouge1} and {claim 2} are filled in from the records."""
    return Sentence(Facts(chapter, published_unless(records)).say(template))


def _caption(paper: Replication, found: Sequence[Verdict]) -> str:
    caption = f"The claims of {paper.name}."
    if corpora := dict.fromkeys(verdict.corpus for verdict in found if verdict.scale):
        caption += f" Our models were trained on {' or '.join(map(paper.trained_on, corpora))}."
    return caption


def _notes(found: Sequence[Verdict]) -> list[str]:
    notes = [ONE_SEED] if any(verdict.seeds == 1 for verdict in found) else []
    measured = [outcome for verdict in found for outcome in verdict.outcomes if outcome.effect]
    if sources := sorted({name for o in measured if o.theirs for name in o.theirs.sources}):
        notes.append(f"The paper's effects are computed from: {'; '.join(sources)}.")
    return notes


def _basis(paper: Replication, verdict: Verdict) -> Cell:
    return verdict.scale and f"{words.corpus_name(paper, verdict)} ({words.basis(verdict)})"


def _systems(verdict: Verdict) -> list[System]:
    return [system for each in (verdict, *verdict.retests) for system in each.systems]


def _cite(found: Sequence[Verdict]) -> Cite | None:
    return Cite.of((system for verdict in found for system in _systems(verdict)), "test")
