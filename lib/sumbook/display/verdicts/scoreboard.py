"""Tables of claims, with the verdict on each."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from sumbook.choices import SCALES
from sumbook.display.blocks import Sentence
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.across import ONE_SEED
from sumbook.display.tables.scores import command_note
from sumbook.display.tables.table import Cell, Folded, Strong, Table
from sumbook.display.verdicts import evidence
from sumbook.experiments.records.record import Record
from sumbook.experiments.verdicts.claims import Verdict, judge, scored_systems, verdicts
from sumbook.experiments.verdicts.outcomes import Status
from sumbook.papers import all_papers, get_paper
from sumbook.papers.paper import Paper

DECIDED = ("held", "partly held", "not found", "reversed")


@dataclass(frozen=True, repr=False)
class Linked(Table):
    """On a web page, the first cell of each row is a link, or the target of one."""

    def _repr_html_(self) -> str:
        anchors = iter(self.anchors)

        def link(cell: re.Match[str]) -> str:
            given = next(anchors, {})
            attributes = "".join(f' {key}="{html.escape(value)}"' for key, value in given.items())
            tag = "a" if "href" in given else "span"
            return f"{cell[1]}<{tag}{attributes}>{cell[2]}</{tag}></td>"

        return re.sub(r"(<tr[^>]*><td[^>]*>)(.*?)</td>", link, super()._repr_html_())


def claims_table(
    chapter: str, records: Records = None, *, scale: str | None = None, corpus: str | None = None
) -> Table:
    paper = get_paper(chapter)
    found = verdicts(paper, published_unless(records), scale, corpus)
    rows: list[dict[str, Cell]] = [
        {
            "Claim": _claim(verdict),
            "Verdict": Strong(verdict.label),
            "Basis": _basis(verdict),
            "Evidence": _evidence(paper, verdict),
            "Records": _record_ids(verdict),
        }
        for verdict in found
    ]
    notes = _notes(found)
    if any(v.missing for v in found) and scale != "smoke" and corpus in (None, *paper.corpora):
        notes.append(command_note(scale or "cpu", chapter))
    widths = {"Claim": 12, "Verdict": 6, "Basis": 7, "Evidence": 16}
    numbers = [verdict.claim.number for verdict in found]
    anchors = [
        {} if n in numbers[:i] else {"id": f"claim-{n}", "style": "scroll-margin-top:5em"}
        for i, n in enumerate(numbers)
    ]
    return Linked(_caption(paper, found), list(widths), rows, notes, widths, anchors, [chapter])


def comparisons_table(
    chapter: str, records: Iterable[Record], *, scale: str | None = None, corpus: str | None = None
) -> Table:
    """A row for each comparison of each claim: our effect beside the paper's."""
    paper = get_paper(chapter)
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
            "Records": " ".join(r.id for system in outcome.systems for r in system.records),
        }
        for verdict in found
        for outcome in verdict.outcomes
        if outcome.effect
    ]
    columns = ["Claim", "Verdict", "Comparison", "Ours", "Paper", "Finding", "Basis"]
    wrap = {"Verdict": 6, "Comparison": 13, "Finding": 6, "Basis": 7}
    return Table(_caption(paper, found), columns, rows, _notes(found), wrap)


class Scoreboard:
    """The verdict on every claim of the papers, at each scale. Our own questions are left out."""

    def __init__(self, records: Records = None) -> None:
        systems = scored_systems(published_unless(records))
        self.papers = [paper for paper in all_papers() if paper.claims]
        self._verdicts = {
            (paper.chapter, scale): [
                judge(paper, claim, systems, scale, paper.corpus_for(claim, scale))
                for claim in paper.claims
                if not claim.own_question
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
        if fragile := sum(verdict.label != verdict.status for verdict in found["All"]):
            notes.append(f"Verdicts that change with the recipe, corpus or seeds: {fragile}.")
        if single := sum(verdict.seeds == 1 for verdict in found["All"]):
            notes.append(f"Verdicts that rest on one seed: {single}.")
        if waiting := sum(bool(verdict.missing) for verdict in found["All"]):
            notes.append(f"Claims that are not tested for want of a run: {waiting}.")
        return Table(caption, list(rows[0]), rows, notes, {"Paper": 7})

    def confirmations(self, scale: str = "cpu") -> Sentence:
        """Which verdicts have been tested again on seeds that ran after the method was fixed."""
        again: dict[str, list[str]] = {"confirmed": [], "changed": []}
        for paper in self.papers:
            for verdict in self.at(paper, scale):
                if (new := verdict.on_new_seeds) is not None:
                    name = f"{paper.name}, claim {verdict.claim.number} ({verdict.label})"
                    again["changed" if new.differs else "confirmed"].append(name)
        said = [
            f"New seeds have {verb}: {'; '.join(names)}." for verb, names in again.items() if names
        ]
        rest = "No other verdict" if said else "No verdict"
        return Sentence(" ".join([*said, f"{rest} has been tested on new seeds yet."]))

    def table(self, chapter: str) -> Table:
        """Each claim links to its row in the chapter, which gives the figures."""
        paper = get_paper(chapter)
        first = self.at(paper, "cpu")
        rows: list[dict[str, Cell]] = [{"Claim": _claim(verdict)} for verdict in first]
        for scale in SCALES[1:]:
            for row, verdict in zip(rows, self.at(paper, scale)):
                if verdict.missing:
                    row[scale] = "not run"
                else:
                    text = f"{verdict.label}*" if verdict.seeds == 1 else verdict.label
                    row[scale] = Strong(text) if verdict.status in DECIDED else text
        corpora = dict.fromkeys(verdict.corpus for verdict in first)
        caption = f"At cpu, trained on {' or '.join(map(paper.trained_on, corpora))}."
        if paper.only_scale:
            caption += " Every scale has the same recipe, and so the same verdicts."
        starred = any(str(row[scale]).endswith("*") for row in rows for scale in SCALES[1:])
        links = [{"href": f"{chapter}.html#claim-{verdict.claim.number}"} for verdict in first]
        wrap = {"Claim": 13, **dict.fromkeys(SCALES[1:], 5)}
        return Linked(caption, list(rows[0]), rows, ["* One seed."] if starred else [], wrap, links)


def _claim(verdict: Verdict) -> str:
    whose = "Our own question. " if verdict.claim.own_question else ""
    return f"{verdict.claim.number}. {whose}{verdict.claim.text}"


def _caption(paper: Paper, found: Sequence[Verdict]) -> str:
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
    examples = sorted(
        {s.run.recipe.get("examples") or 0 for s in verdict.systems if s.run.examples}
    )
    ends = dict.fromkeys(f"{count:,}" for count in examples[:1] + examples[-1:] if count)
    budget = f"{' to '.join(ends)} examples" if ends else ""
    return ", ".join(filter(None, [verdict.corpus, verdict.scale, seeds, budget]))


def _evidence(paper: Paper, verdict: Verdict) -> Folded:
    """Why the claim has its label in plain view, and each comparison folded away."""
    text = evidence.summary(paper, verdict)
    lines = [evidence.sentence(paper, outcome) for outcome in verdict.outcomes]
    lines = [line for line in lines if len(lines) > 1 or line not in text]
    return Folded(text, list(filter(None, [*lines, verdict.claim.note])))


def _record_ids(verdict: Verdict) -> str:
    retested = [s for retest in verdict.retests for o in retest.outcomes for s in o.systems]
    return " ".join(sorted({r.id for s in (*verdict.systems, *retested) for r in s.records}))
