"""The front page's figure of all the claims: our effect beside the paper's, with a link."""

from html import escape

from sumbook.display.blocks import html_block
from sumbook.display.published import Records
from sumbook.display.tables.web import QUIET, RULE, fold
from sumbook.display.verdicts import forest
from sumbook.display.verdicts.scoreboard import Scoreboard
from sumbook.display.verdicts.words import corpus_name, link_to
from sumbook.experiments.replication import Replication
from sumbook.experiments.verdicts.claims import Verdict


class AllClaims:
    def __init__(self, records: Records = None) -> None:
        board = Scoreboard(records)
        self.verdicts = [(paper, board.at(paper, "cpu")) for paper in board.papers]
        self.caption = board.caption("cpu")

    def __repr__(self) -> str:
        return "\n".join(
            f"{paper.name}, claim {verdict.claim.number}: {verdict.label}."
            for paper, verdicts in self.verdicts
            for verdict in verdicts
        )

    def _repr_html_(self) -> str:
        parts = [f'<p style="{QUIET}">{forest.KEY} Each plot has its own scale.</p>']
        for paper, verdicts in self.verdicts:
            parts.append(
                f'<p style="font-weight:700;margin:1em 0 0;{RULE}">{escape(paper.name)}</p>'
            )
            parts += [self._row(paper, verdict) for verdict in verdicts if verdict.is_measured]
            if others := [verdict for verdict in verdicts if not verdict.is_measured]:
                items = "".join(f"<li>{self._claim(paper, verdict)}</li>" for verdict in others)
                summary = f"{len(others)} more, which no figure of ours decides"
                parts.append(fold(summary, f'<ul style="font-size:.9em">{items}</ul>'))
        parts.append(f'<p style="{QUIET};margin-top:1em">{escape(self.caption)}</p>')
        return html_block(f'<div role="figure" aria-label="All the claims">{"".join(parts)}</div>')

    def _row(self, paper: Replication, verdict: Verdict) -> str:
        plot = forest.deciding_plot(paper, [verdict])
        return f'<div style="padding-top:.5em;{RULE}">{self._claim(paper, verdict)}{plot}</div>'

    def _claim(self, paper: Replication, verdict: Verdict) -> str:
        href = f"chapters/{link_to(paper.chapter, verdict.claim)}"
        link = f'<a href="{escape(href)}">{escape(verdict.label.capitalize())}</a>'
        on = f" ({escape(corpus_name(paper, verdict))})" if verdict.scale else ""
        return f"<strong>{link}</strong>{on}. {escape(verdict.claim.text)}"
