"""The verdicts of all the papers together: tallied, and arm beside arm."""

from collections import Counter
from dataclasses import dataclass
from typing import get_args

from sumbook.choices import SCALES
from sumbook.display.names import first_author
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.table import Cell, Cite, Strong, Table, together
from sumbook.display.verdicts.words import claim_text, link_to
from sumbook.experiments.replication import Replication, all_replications, get_replication
from sumbook.experiments.verdicts.claims import Verdict, judge, scored_systems
from sumbook.experiments.verdicts.outcomes import Status

DECIDED = ("held", "partly held", "not found", "reversed")


class Scoreboard:
    """The verdict on every claim of the papers, at each scale. Our own questions are left out."""

    def __init__(self, records: Records = None) -> None:
        systems = scored_systems(published_unless(records))
        self.papers = [paper for paper in all_replications() if paper.claims]
        self._verdicts = {
            (paper.chapter, scale): [
                judge(paper, claim, systems, scale, paper.corpus_for(claim, scale))
                for claim in paper.claims
                if not claim.own_question
            ]
            for paper in self.papers
            for scale in ([paper.only_scale] if paper.only_scale else SCALES[1:])
        }

    def at(self, paper: Replication, scale: str) -> list[Verdict]:
        return self._verdicts[paper.chapter, paper.only_scale or scale]

    def caption(self, scale: str) -> str:
        first = self.papers[0]
        corpus = first.trained_on(first.corpus_for(first.claims[0], scale))
        return f"Verdicts at scale {scale}, most from models trained on {corpus}."

    def tally(self, scale: str = "cpu") -> Table:
        found = {first_author(paper.chapter): self.at(paper, scale) for paper in self.papers}
        found["All"] = [verdict for each in found.values() for verdict in each]
        rows: list[dict[str, Cell]] = []
        for name, each in found.items():
            counts = Counter(verdict.status for verdict in each)
            cells = {status.capitalize(): str(counts[status]) for status in get_args(Status)}
            rows.append({"Paper": name, **cells, "Claims": str(len(each))})
        rows[-1] = {column: Strong(str(cell)) for column, cell in rows[-1].items()}
        notes = []
        if single := sum(verdict.seeds == 1 for verdict in found["All"]):
            notes.append(f"Verdicts in this table that rest on one seed: {single}.")
        if waiting := sum(bool(verdict.missing) for verdict in found["All"]):
            notes.append(f"Claims that are not tested for want of a run: {waiting}.")
        cite = Cite.of((system for verdict in found["All"] for system in verdict.systems), "test")
        return Table(self.caption(scale), list(rows[0]), rows, notes, cite=cite)

    def tables(self) -> Table:
        return together([self.table(paper.chapter) for paper in self.papers])

    def table(self, chapter: str) -> Table:
        """Each claim links to its card in the chapter, which gives the figures."""
        paper = get_replication(chapter)
        first = self.at(paper, "cpu")
        rows: list[dict[str, Cell]] = [{"Claim": claim_text(verdict.claim)} for verdict in first]
        for scale in SCALES[1:]:
            for row, verdict in zip(rows, self.at(paper, scale)):
                if verdict.missing:
                    row[scale] = "not run"
                else:
                    text = f"{verdict.label}*" if verdict.seeds == 1 else verdict.label
                    row[scale] = Strong(text) if verdict.status in DECIDED else text
        corpora = dict.fromkeys(verdict.corpus for verdict in first)
        caption = f"{paper.name}. At cpu, trained on {' or '.join(map(paper.trained_on, corpora))}."
        if paper.only_scale:
            caption += " Every scale has the same recipe, and so the same verdicts."
        every = [verdict for scale in SCALES[1:] for verdict in self.at(paper, scale)]
        starred = any(verdict.seeds == 1 and not verdict.missing for verdict in every)
        return Table(
            caption,
            ["Claim", *SCALES[1:]],
            rows,
            ["* One seed."] if starred else [],
            wrap={"Claim": 13, **dict.fromkeys(SCALES[1:], 5)},
            links=[link_to(chapter, verdict.claim) for verdict in first],
            cite=Cite.of((system for verdict in every for system in verdict.systems), "test"),
        )


@dataclass(frozen=True)
class Pair:
    """One claim, judged on Gigaword with our changes and on highlights without them."""

    paper: Replication
    first: Verdict
    second: Verdict

    @property
    def name(self) -> str:
        return f"{first_author(self.paper.chapter)} {self.first.claim.number}"

    @property
    def has_run(self) -> bool:
        return self.second.status != "not tested"

    @property
    def holds_in_both(self) -> bool:
        return self.first.status == self.second.status == "held"


class Arms:
    """Every claim of the papers that the second arm can test."""

    def __init__(self, records: Records = None) -> None:
        systems = scored_systems(published_unless(records))
        self.pairs = [
            Pair(
                paper,
                judge(paper, claim, systems, "cpu", paper.corpus_for(claim, "cpu")),
                judge(paper, claim, systems, "cpu", paper.second_arm),
            )
            for paper in all_replications()
            for claim in paper.claims
            if paper.second_arm and paper.in_second_arm(claim) and not claim.own_question
        ]

    @property
    def judged_in_both(self) -> list[Pair]:
        return [p for p in self.pairs if p.has_run and p.first.status != "not testable here"]

    def table(self) -> Table:
        """Those that hold in both come first, and those that wait for a run are folded."""
        pairs = sorted(self.pairs, key=lambda pair: (not pair.has_run, not pair.holds_in_both))
        rows: list[dict[str, Cell]] = [
            {
                "Claim": f"{pair.name}. {pair.first.claim.text}",
                "On Gigaword": _cell(pair.first, pair.holds_in_both),
                "On Highlights": _cell(pair.second, pair.holds_in_both),
            }
            for pair in pairs
        ]
        verdicts = [verdict for pair in pairs for verdict in (pair.first, pair.second)]
        starred = any(verdict.seeds == 1 and not verdict.missing for verdict in verdicts)
        return Table(
            "Each claim's verdict in the two arms, at scale cpu. A claim links to its evidence.",
            ["Claim", "On Gigaword", "On Highlights"],
            rows,
            ["* One seed."] if starred else [],
            wrap={"Claim": 9, "On Gigaword": 4, "On Highlights": 4},
            links=[link_to(pair.paper.chapter, pair.first.claim) for pair in pairs],
            cite=Cite.of((system for verdict in verdicts for system in verdict.systems), "test"),
            folded=sum(not pair.has_run for pair in pairs),
        )


def _cell(verdict: Verdict, stands_out: bool) -> Cell:
    if verdict.missing:
        return "not run"
    text = f"{verdict.status}*" if verdict.seeds == 1 else verdict.status
    return Strong(text) if stands_out else text
