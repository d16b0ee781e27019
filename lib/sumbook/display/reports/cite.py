"""Sentences that state a result, and the BibTeX to go with them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from sumbook.display.reports.tables import NO_RESULT, metric_label, setting
from sumbook.errors import choose
from sumbook.experiments.records.record import Record
from sumbook.experiments.records.systems import System, select
from sumbook.papers import get_paper
from sumbook.papers.checks import ROUGE
from sumbook.papers.claims import Selector
from sumbook.paths import BOOK
from sumbook.scoring.protocols import PROTOCOLS

BOOK_KEY = "sumbook"


def bibtex(key: str) -> str:
    """An entry of book/refs.bib, as it is written there."""
    text = (BOOK / "refs.bib").read_text(encoding="utf-8")
    entries = {found[1]: found[0] for found in re.finditer(r"(?ms)^@\w+\{(\S+),$.*?^\}", text)}
    return entries[choose("reference", key, entries)]


def result_sentence(
    chapter: str,
    records: Iterable[Record],
    variant: str | None = None,
    *,
    metric: str | None = None,
    tested_on: str | None = None,
    split: str = "test",
    scale: str | None = None,
    corpus: str | None = None,
    decoding: Mapping[str, Any] | None = None,
    traceable: bool = False,
) -> str:
    """One score with its interval. `traceable` adds the recipe, the commit and the records' ids."""
    at = setting(chapter, records, scale, corpus)
    metric = metric or at.paper.main_metrics[0]
    variant = variant or at.paper.systems[at.paper.main_systems[0]].variant
    selector = Selector(chapter=chapter, variant=variant, decoding=dict(decoding or {}))
    system = select(at.systems, selector, tested_on or at.corpus)
    label = metric_label(at.paper, metric)
    if system is None or not system.has(split, metric):
        return f"{selector.label} has no {label} score on {tested_on or at.corpus} yet."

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
    return f"{sentence}." if at.is_result else f"{NO_RESULT} {sentence}."


def citation(chapter: str, records: Iterable[Record]) -> str:
    """The chapter's headline result, then the BibTeX of its paper."""
    paper = get_paper(chapter)
    sentence = result_sentence(chapter, records, traceable=True)
    what = "replicated in Sumbook" if paper.claims else "from Sumbook"
    return "\n\n".join([f"{paper.name}, {what}. {sentence}", bibtex(paper.citation)])


def _trace(system: System) -> str:
    run = system.run
    made = [record.run.trained or record.run.provenance for record in system.records]
    commits = dict.fromkeys((p.commit or "unknown")[:12] + "+changes" * p.uncommitted for p in made)
    ids = ", ".join(record.id for record in system.records)
    return (
        f"recipe: {run.command}; {run.parameters:,} parameters, {run.examples:,} examples seen; "
        f"commit {', '.join(commits)}; record{'s' * (len(made) > 1)} {ids}"
    )
