"""A paper's claims in tables and sentences. By default they are from the published records."""

from collections.abc import Sequence
from dataclasses import replace

from sumbook.display.blocks import Sentence
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.scores import ONE_SEED, command_note, record_ids
from sumbook.display.tables.table import Anchor, Cell, Cite, Folded, Strong, Table
from sumbook.display.verdicts import evidence
from sumbook.experiments.records.systems import System
from sumbook.experiments.replication import Replication, get_replication
from sumbook.experiments.verdicts import prose
from sumbook.experiments.verdicts.claims import Verdict, verdicts


def claims_table(
    chapter: str,
    records: Records = None,
    *,
    scale: str | None = None,
    corpus: str | None = None,
    numbers: Sequence[int] | None = None,
) -> Table:
    """Each claim, or each of `numbers`, at each scale and corpus that has runs for it. The first
    is `#claim-N`."""
    paper = get_replication(chapter)
    found = verdicts(paper, published_unless(records), scale, corpus)
    found = [verdict for verdict in found if numbers is None or verdict.claim.number in numbers]
    firsts = {verdict.claim.number: verdict for verdict in reversed(found)}

    def adds_nothing(verdict: Verdict) -> bool:
        first = firsts[verdict.claim.number]
        repeats = (verdict.label, verdict.scale) == (first.label, first.scale)
        return verdict is not first and (repeats or bool(verdict.missing))

    found.sort(key=adds_nothing)
    table = verdicts_table(paper, found, _caption(paper, found))
    if any(v.missing for v in found) and scale != "smoke" and corpus in (None, *paper.corpora):
        table.notes.append(command_note(scale or "cpu", chapter))
    anchors = [
        Anchor(f"claim-{v.claim.number}" if v is firsts[v.claim.number] else "") for v in found
    ]
    return replace(table, anchors=anchors, folded=sum(map(adds_nothing, found)))


def verdicts_table(paper: Replication, found: Sequence[Verdict], caption: str) -> Table:
    rows: list[dict[str, Cell]] = [
        {
            "Claim": claim_text(verdict),
            "Verdict": Strong(verdict.label),
            "Basis": _basis(verdict),
            "Evidence": _evidence(paper, verdict),
            "Records": record_ids(*_systems(verdict)),
        }
        for verdict in found
    ]
    columns = ["Claim", "Verdict", "Evidence", "Basis"]
    return Table(caption, columns, rows, _notes(found), cite=_cite(found), stacked=True)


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
            "Comparison": evidence.comparison(paper, outcome),
            "Ours": outcome.effect.interval,
            "Paper": f"{outcome.theirs.value:.2f}" if outcome.theirs else None,
            "Finding": evidence.finding(outcome),
            "Basis": _basis(verdict),
            "Paper source": "; ".join(outcome.theirs.sources) if outcome.theirs else None,
            "Records": record_ids(*outcome.systems),
        }
        for verdict in found
        for outcome in verdict.outcomes
        if outcome.effect
    ]
    columns = ["Claim", "Verdict", "Comparison", "Ours", "Paper", "Finding", "Basis"]
    wrap = {"Verdict": 6, "Comparison": 13, "Finding": 6, "Basis": 7}
    return Table(_caption(paper, found), columns, rows, _notes(found), wrap, cite=_cite(found))


def claim_text(verdict: Verdict) -> str:
    whose = "Our own question. " if verdict.claim.own_question else ""
    return f"{verdict.claim.number}. {whose}{verdict.claim.text}"


def link_to(chapter: str, verdict: Verdict) -> Anchor:
    """From another chapter, to the claim's row in its own."""
    return Anchor(href=f"{chapter}.html#claim-{verdict.claim.number}")


def _caption(paper: Replication, found: Sequence[Verdict]) -> str:
    caption = f"The claims of {paper.name}."
    if corpora := dict.fromkeys(verdict.corpus for verdict in found if verdict.scale):
        caption += f" Our models were trained on {' or '.join(map(paper.trained_on, corpora))}."
    return caption


def _notes(found: Sequence[Verdict]) -> list[str]:
    measured = [outcome for verdict in found for outcome in verdict.outcomes if outcome.effect]
    notes = ["Brackets hold 95% intervals, over rows and seeds."] if measured else []
    if any(verdict.seeds == 1 for verdict in found):
        notes.append(ONE_SEED)
    if sources := sorted({name for o in measured if o.theirs for name in o.theirs.sources}):
        notes.append(f"The paper's effects are computed from: {'; '.join(sources)}.")
    return notes


def _basis(verdict: Verdict) -> Cell:
    if verdict.scale is None:
        return None
    seeds = {None: "", 1: "one seed"}.get(verdict.seeds, f"{verdict.seeds} seeds")
    examples = sorted({system.budget for system in verdict.systems if system.budget})
    ends = dict.fromkeys(f"{count:,}" for count in examples[:1] + examples[-1:])
    budget = f"{' to '.join(ends)} examples" if ends else ""
    return ", ".join(filter(None, [verdict.corpus, verdict.scale, seeds, budget]))


def _evidence(paper: Replication, verdict: Verdict) -> Folded:
    """Why the claim has its label, and a plot. The other comparisons' sentences are folded."""
    note = verdict.claim.note
    if note and any(system.yours for system in verdict.systems):
        note = f"The book adds, of its own runs: “{note}”"
    text = " ".join(filter(None, [evidence.summary(paper, verdict), note]))
    told = [id(outcome) for outcome in evidence.telling(verdict)]
    ordered = sorted(verdict.outcomes, key=lambda outcome: id(outcome) not in told)
    lines = [evidence.sentence(paper, outcome) for outcome in ordered[len(told) :]]
    plot = [evidence.plotted(paper, outcome) for outcome in ordered if outcome.effect]
    return Folded(text, lines, plot if told else ())


def _systems(verdict: Verdict) -> list[System]:
    retested = [s for retest in verdict.retests for o in retest.outcomes for s in o.systems]
    return [*verdict.systems, *retested]


def _cite(found: Sequence[Verdict]) -> Cite | None:
    return Cite.of((system for verdict in found for system in _systems(verdict)), "test")


def say(chapter: str, template: str, records: Records = None) -> Sentence:
    """A sentence whose {abs.test.rouge1} and {claim 2} are filled in from the records."""
    return Sentence(prose.fill(chapter, template, published_unless(records)))
