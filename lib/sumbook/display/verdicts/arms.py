"""The verdicts of the two arms, side by side."""

from dataclasses import dataclass

from sumbook.display.names import first_author
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.table import Cell, Cite, Strong, Table
from sumbook.display.verdicts.claims import link_to
from sumbook.experiments.verdicts.claims import Verdict, judge, scored_systems
from sumbook.papers import all_papers
from sumbook.papers.paper import Paper


@dataclass(frozen=True)
class Pair:
    """One claim, judged on Gigaword with our changes and on highlights without them."""

    paper: Paper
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
            for paper in all_papers()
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
                "On highlights": _cell(pair.second, pair.holds_in_both),
            }
            for pair in pairs
        ]
        verdicts = [verdict for pair in pairs for verdict in (pair.first, pair.second)]
        starred = any(verdict.seeds == 1 and not verdict.missing for verdict in verdicts)
        return Table(
            "Each claim's verdict in the two arms, at scale cpu. A claim links to its evidence.",
            ["Claim", "On Gigaword", "On highlights"],
            rows,
            ["* One seed."] if starred else [],
            wrap={"Claim": 9, "On Gigaword": 4, "On highlights": 4},
            anchors=[link_to(pair.paper.chapter, pair.first) for pair in pairs],
            cite=Cite.of((system for verdict in verdicts for system in verdict.systems), "test"),
            folded=sum(not pair.has_run for pair in pairs),
        )


def _cell(verdict: Verdict, stands_out: bool) -> Cell:
    if verdict.status == "not tested":
        return "not run"
    text = f"{verdict.status}*" if verdict.seeds == 1 else verdict.status
    return Strong(text) if stands_out else text
