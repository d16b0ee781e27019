"""Tables of claims, with the verdict on each."""

import html
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import get_args

from sumbook.choices import SCALES
from sumbook.results.formats import Cell, Folded, Strong, Table, as_text
from sumbook.results.paper import Paper, all_papers, load_paper
from sumbook.results.record import Record
from sumbook.results.tables import command_note
from sumbook.results.verdicts import Outcome, Status, Verdict, judge, still_improving, verdicts

MARKS = ("* One seed.", "‡ A model was still improving when its budget ran out.")


@dataclass(frozen=True, repr=False)
class Linked(Table):
    """On a web page, the first cell of each row is a link, or the target of one."""

    anchors: list[dict[str, str]] = field(default_factory=list)  # each row's attributes for <a>

    def _repr_html_(self) -> str:
        anchors = iter(self.anchors)

        def link(cell: re.Match[str]) -> str:
            given = next(anchors, {})
            attributes = "".join(f' {key}="{html.escape(value)}"' for key, value in given.items())
            tag = "a" if "href" in given else "span"
            return f"{cell[1]}<{tag}{attributes}>{cell[2]}</{tag}></td>"

        return re.sub(r"(<tr[^>]*><td[^>]*>)(.*?)</td>", link, super()._repr_html_())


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
    if any(map(_not_run, found)) and scale != "smoke" and corpus in (None, *paper.corpora):
        notes.append(command_note(scale or "cpu", chapter))
    widths = {"Claim": 13, "Basis": 7, "Evidence": 15}
    numbers = [verdict.claim.number for verdict in found]
    anchors = [
        {} if n in numbers[:i] else {"id": f"claim-{n}", "style": "scroll-margin-top:5em"}
        for i, n in enumerate(numbers)
    ]
    return Linked(caption, ["Claim", "Verdict", "Basis", "Evidence"], rows, notes, widths, anchors)


class Scoreboard:
    """The verdict on every claim of the book, at each scale."""

    def __init__(self, records: Iterable[Record]) -> None:
        records = list(records)
        self.papers = [paper for paper in all_papers() if paper.claims]
        self._verdicts = {
            (paper.chapter, scale): [
                judge(paper, claim, records, scale, paper.corpus_for(claim, scale))
                for claim in paper.claims
            ]
            for paper in self.papers
            for scale in ([paper.only_scale] if paper.only_scale else SCALES[1:])
        }

    def at(self, paper: Paper, scale: str) -> list[Verdict]:
        return self._verdicts[paper.chapter, paper.only_scale or scale]

    def tally(self, scale: str = "cpu") -> Table:
        found = {paper.name: self.at(paper, scale) for paper in self.papers}
        found["All"] = [verdict for each in found.values() for verdict in each]
        rows: list[dict[str, Cell]] = []
        for name, each in found.items():
            counts = Counter(verdict.status for verdict in each)
            cells = {status.capitalize(): str(counts[status]) for status in get_args(Status)}
            rows.append({"Paper": name, **cells, "Claims": str(len(each))})
        rows[-1] = {column: Strong(str(cell)) for column, cell in rows[-1].items()}
        first = self.papers[0]
        corpus = first.trained_on(first.corpus_for(first.claims[0], scale))
        caption = f"Verdicts at scale {scale}, most from models trained on {corpus}."
        notes = []
        if single := sum(verdict.seeds == 1 for verdict in found["All"]):
            notes.append(f"Verdicts that rest on one seed, and so on its luck: {single}.")
        if early := sum(map(_cut_short, found["All"])):
            notes.append(f"Inconclusive with a model that was still improving: {early}.")
        if waiting := sum(map(_not_run, found["All"])):
            notes.append(f"Claims that are not tested for want of a run: {waiting}.")
        return Table(caption, list(rows[0]), rows, notes, {"Paper": 7})

    def table(self, chapter: str) -> Table:
        """Each claim links to its row in the chapter, which gives the figures."""
        paper = load_paper(chapter)
        rows: list[dict[str, Cell]] = [{"Claim": f"{c.number}. {c.text}"} for c in paper.claims]
        for scale in SCALES[1:]:
            for row, verdict in zip(rows, self.at(paper, scale)):
                decided = verdict.status in ("held", "reversed")
                text: str = "not run" if _not_run(verdict) else verdict.status
                text += "*" * (verdict.seeds == 1 and not _not_run(verdict))
                text += "‡" * _cut_short(verdict)
                row[scale] = Strong(text) if decided else text
        corpora = dict.fromkeys(verdict.corpus for verdict in self.at(paper, "cpu"))
        caption = f"At cpu, trained on {' or '.join(map(paper.trained_on, corpora))}."
        if paper.only_scale:
            caption += " Every scale has the same recipe, and so the same verdicts."
        shown = "".join(str(row[scale]) for row in rows for scale in SCALES[1:])
        notes = [note for note in MARKS if note[0] in shown]
        links = [{"href": f"{chapter}.html#claim-{claim.number}"} for claim in paper.claims]
        return Linked(caption, list(rows[0]), rows, notes, {"Claim": 13}, links)


def _not_run(verdict: Verdict) -> bool:
    return verdict.status == "not tested" and any(outcome.missing for outcome in verdict.outcomes)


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


def _cut_short(verdict: Verdict) -> bool:
    open_ones = [outcome for outcome in verdict.outcomes if outcome.status == "inconclusive"]
    runs = (r.run for outcome in open_ones for system in outcome.systems for r in system.records)
    return verdict.status == "inconclusive" and any(map(still_improving, runs))
