"""The table of a paper's claims, with the verdict on each."""

from collections.abc import Iterable

from sumbook.results.formats import Cell, Folded, Strong, Table, as_text
from sumbook.results.paper import load_paper
from sumbook.results.record import Record
from sumbook.results.verdicts import Outcome, Verdict, verdicts


def claims_table(
    chapter: str, records: Iterable[Record], *, scale: str | None = None, corpus: str | None = None
) -> Table:
    paper = load_paper(chapter)
    found = verdicts(paper, records, scale, corpus)
    rows: list[dict[str, Cell]] = [
        {
            "Claim": f"{verdict.claim.number}. {verdict.claim.text}",
            "Verdict": Strong(verdict.status),
            "Basis": _basis(verdict),
            "Evidence": _evidence(verdict),
            "Records": " ".join(_record_ids(verdict)),
        }
        for verdict in found
    ]
    corpora = dict.fromkeys(verdict.corpus for verdict in found if verdict.scale)
    caption = f"The claims of {paper.name}."
    if corpora:
        caption += f" Our models were trained on {' or '.join(map(paper.trained_on, corpora))}."
    notes = []
    if any(verdict.seeds == 1 for verdict in found):
        notes.append("With one seed, an interval leaves out the luck of training.")
    widths = {"Claim": 13, "Basis": 7, "Evidence": 15}
    return Table(caption, ["Claim", "Verdict", "Basis", "Evidence"], rows, notes, widths)


def _basis(verdict: Verdict) -> Cell:
    if verdict.scale is None:
        return None
    seeds = {None: "", 1: "one seed"}.get(verdict.seeds, f"{verdict.seeds} seeds")
    return ", ".join(filter(None, [verdict.corpus, verdict.scale, seeds]))


def _evidence(verdict: Verdict) -> Folded:
    """The comparison that settles the verdict in plain view, and the rest folded away."""
    text = verdict.reason
    deciding = next((o for o in verdict.outcomes if o.status == verdict.status and o.found), None)
    if deciding:
        text = f"{_measured(deciding)}. {text}"
    lines = []
    if len(verdict.outcomes) > 1 or not deciding:
        lines = [f"{outcome.status}: {_measured(outcome)}" for outcome in verdict.outcomes]
    return Folded(text.strip(), lines + [verdict.claim.note] * bool(verdict.claim.note))


def _measured(outcome: Outcome) -> str:
    values = [f"{i.score:.2f}" if i.low == i.high else as_text(i) for i in outcome.found]
    return outcome.check.text + (f"? Found {' against '.join(values)}" if values else "")


def _record_ids(verdict: Verdict) -> list[str]:
    systems = [system for outcome in verdict.outcomes for system in outcome.systems]
    return sorted({record.id for system in systems for record in system.records})
