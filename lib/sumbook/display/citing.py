"""Sentences that state a result, and the BibTeX to go with them."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sumbook.display.bibliography import BOOK_KEY, bibtex
from sumbook.display.blocks import Sentence, html_block
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.scores import metric_label
from sumbook.experiments.records.comparable import NO_RESULT, comparable_runs
from sumbook.experiments.records.systems import System, select
from sumbook.papers import get_paper
from sumbook.papers.checks import ROUGE
from sumbook.papers.claims import Selector
from sumbook.scoring.protocols import PROTOCOLS


def result_sentence(
    chapter: str,
    variant: str | None = None,
    records: Records = None,
    *,
    metric: str | None = None,
    tested_on: str | None = None,
    split: str = "test",
    scale: str | None = None,
    corpus: str | None = None,
    decoding: Mapping[str, Any] | None = None,
    traceable: bool = False,
) -> Sentence:
    """One score with its interval. `traceable` adds the recipe, the commit and the records' ids."""
    at = comparable_runs(chapter, published_unless(records), scale, corpus)
    metric = metric or at.paper.main_metrics[0]
    variant = variant or at.paper.systems[at.paper.main_systems[0]].variant
    selector = Selector(chapter=chapter, variant=variant, decoding=dict(decoding or {}))
    system = select(at.systems, selector, tested_on or at.corpus)
    label = metric_label(at.paper, metric)
    if system is None or not system.has(split, metric):
        return Sentence(f"{selector.label} has no {label} score on {tested_on or at.corpus} yet.")

    scored, score = system.records[0].splits[split], system.score(split, metric)
    if metric in ROUGE:
        label += f" {PROTOCOLS[scored.protocol].statistic.replace('f1', 'F1')}"
    seeds = len(system.records)
    sentence = (
        f"Trained on {at.paper.trained_on(at.corpus)} at scale {at.scale}, {selector.label} "
        f"scores {score.score:.2f} ({label}; 95% interval {score.low:.2f} to {score.high:.2f}"
    )
    if system.run.kind == "neural":
        sentence += "; one seed" if seeds == 1 else f"; mean of {seeds} seeds"
    sentence += f") on the {scored.test_set.rows:,} {split} rows of {scored.test_set.corpus}"
    if traceable:
        sentence += f" [{_trace(system)}]"
    return Sentence(f"{sentence}." if at.is_result else f"{NO_RESULT} {sentence}.")


@dataclass(frozen=True)
class Citation:
    sentence: str
    keys: tuple[str, ...]  # in book/refs.bib

    def _repr_html_(self) -> str:
        entries = html.escape("\n\n".join(map(bibtex, (*self.keys, BOOK_KEY))))
        sentence = html.escape(self.sentence)
        return html_block(f'<p>{sentence}</p><pre style="overflow-x:auto">{entries}</pre>')

    def __repr__(self) -> str:
        return "\n\n".join([self.sentence, *map(bibtex, self.keys)])


def citation(chapter: str, records: Records = None) -> Citation:
    """The chapter's headline result, then the BibTeX of its paper."""
    paper = get_paper(chapter)
    sentence = result_sentence(chapter, None, records, traceable=True)
    what = "replicated in Sumbook" if paper.claims else "from Sumbook"
    return Citation(f"{paper.name}, {what}. {sentence}", (paper.citation,))


def _trace(system: System) -> str:
    run = system.run
    made = [record.run.trained or record.run.provenance for record in system.records]
    commits = dict.fromkeys((p.commit or "unknown")[:12] + "+changes" * p.uncommitted for p in made)
    ids = ", ".join(record.id for record in system.records)
    return (
        f"recipe: {run.command}; {run.parameters:,} parameters, {run.examples:,} examples seen; "
        f"commit {', '.join(commits)}; record{'s' * (len(made) > 1)} {ids}"
    )
