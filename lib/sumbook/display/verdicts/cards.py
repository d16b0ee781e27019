"""One card for a claim: what the paper says, what we found, on which data and how surely."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from mdit_py_plugins.anchors.index import slugify

from sumbook.display.blocks import html_block, unbroken
from sumbook.display.judge import agreement_note
from sumbook.display.tables.table import Table
from sumbook.display.tables.web import QUIET, fold, take_away
from sumbook.display.verdicts import forest, words
from sumbook.experiments.replication import Replication
from sumbook.experiments.verdicts.claims import Verdict

FRAME = "border:1px solid color-mix(in srgb,currentColor 25%,transparent);border-radius:.4em"
COLOURS = {
    "held": "#2e9e5b",
    "partly held": "#d9a400",
    "not found": "#d64545",
    "reversed": "#d64545",
}


@dataclass(frozen=True)
class Card:
    paper: Replication
    verdicts: Sequence[Verdict]  # of one claim
    found: str = ""  # the claim's written sentence, which only the book's runs have

    def html(self) -> str:
        claim = self.verdicts[0].claim
        asks = "We ask" if claim.own_question else "The paper says"
        parts = [_paragraph(f"Claim {claim.number}. {asks}:", claim.text)]
        if self.found:
            parts.append(_paragraph("What we found:", self.found))
        else:
            parts += [_paragraph("", reason) for reason in self._reasons()]
        if heading := claim.illustrated_by:
            link = f'<a href="#{escape(slugify(heading))}">{escape(heading)}</a>'
            parts.append(f'<p style="margin:0 0 .5em">The examples are under “{link}”.</p>')
        ran = [verdict for verdict in self.verdicts if verdict.scale and not verdict.missing]
        labels = "".join(map(self._label, ran or self.verdicts[:1]))
        parts.append(f'<div style="display:flex;flex-wrap:wrap;gap:.5em">{labels}</div>')
        if plot := forest.deciding_plot(self.paper, self.verdicts):
            key = f"{forest.KEY} {words.meanings(self.verdicts)}"
            parts.append(f'{plot}<div style="font-size:.8em;opacity:.85">{key}</div>')
        if details := self._details():
            parts.append(fold("Every comparison, and notes" if ran else "Notes", details))
        # The book's own verdicts have the address. A reader's may be on the same page.
        is_yours = any(system.yours for verdict in self.verdicts for system in verdict.systems)
        address = "" if is_yours else f' id="claim-{claim.number}"'
        style = f"{FRAME};padding:.8em;margin:1em 0;scroll-margin-top:5em;overflow-wrap:anywhere"
        return f'<div class="sumbook-claim"{address} style="{style}">{"".join(parts)}</div>'

    def _reasons(self) -> list[str]:
        return list(dict.fromkeys(verdict.reason for verdict in self.verdicts if verdict.reason))

    def _label(self, verdict: Verdict) -> str:
        text = f'<div style="font-size:1.1em;font-weight:700">{verdict.label.capitalize()}</div>'
        if verdict.scale:
            about = f"Trained on {words.basis(verdict)}. {words.tally(verdict)}"
            text = escape(words.corpus_name(self.paper, verdict)) + text
            text += f'<div style="{QUIET};line-height:1.35">{about}</div>'
        colour = COLOURS.get(verdict.status, "#808080")
        return (
            f'<div style="flex:1 1 13em;font-size:.9em;padding:.3em .6em;background:{colour}18;'
            f'border-left:4px solid {colour}">{text}</div>'
        )

    def _details(self) -> str:
        claim = self.verdicts[0].claim
        every = [each for verdict in self.verdicts for each in (verdict, *verdict.retests)]
        notes = self._reasons() if self.found and claim.checks else []
        if any(term.metric == "contradicted" for term in claim.terms):
            notes.append(agreement_note())
        if claim.note:
            notes.append(
                claim.note if self.found else f"Of its own runs the book says: {claim.note}"
            )
        for verdict in every:
            name = words.corpus_name(self.paper, verdict)
            if verdict.missing:
                notes.append(f"Not run on {name}: {'; '.join(verdict.missing)}.")
            elif seen := sorted({s.run.examples for s in verdict.systems if s.run.examples}):
                ends = " to ".join(dict.fromkeys(f"{n:,}" for n in (seen[0], seen[-1])))
                notes.append(
                    f"{name}: {verdict.label}, from {len(verdict.outcomes)} of "
                    f"{len(claim.comparisons)} comparisons. Each model saw {ends} examples. "
                    f"Seeds: {verdict.seeds}."
                )
        if sources := {s for v in every for o in v.outcomes if o.theirs for s in o.theirs.sources}:
            notes.append(f"The paper’s effects are from: {'; '.join(sorted(sources))}.")
        items = "".join(f"<li>{escape(note)}</li>" for note in notes)
        plots = (forest.plot(self.paper, every, check, advice=True) for check in claim.comparisons)
        return "".join([items and f'<ul style="font-size:.85em">{items}</ul>', *plots])


@dataclass(frozen=True, repr=False)
class Cards(Table):
    """A table of claims and their verdicts, which a web page shows as a card for each claim."""

    cards: Sequence[Card] = ()
    captioned: bool = True  # on a web page too

    def _repr_html_(self) -> str:
        caption = f"<p>{escape(self.whole_caption)}</p>" if self.captioned else ""
        block = html_block(caption + "".join(card.html() for card in self.cards) + take_away(self))
        return block + "".join(table._repr_html_() for table in self.further)


def _paragraph(opening: str, text: str) -> str:
    return f'<p style="margin:0 0 .5em"><b>{opening}</b> {unbroken(text)}</p>'
