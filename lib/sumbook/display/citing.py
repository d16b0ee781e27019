"""Sentences that state a result, and citations that make it traceable."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

from sumbook.display.bibliography import BOOK_KEY, bibtex
from sumbook.display.blocks import html_block
from sumbook.display.names import metric_label, name_of, with_statistic
from sumbook.display.published import Records, published_unless
from sumbook.display.stages import also_trained_on
from sumbook.display.tables.cells import as_text
from sumbook.experiments.records.comparable import NO_RESULT, and_larger_scales, comparable_runs
from sumbook.experiments.records.identity import code_version
from sumbook.experiments.records.provenance import Provenance
from sumbook.experiments.records.systems import System, select
from sumbook.experiments.replication import get_replication


@dataclass(frozen=True)
class Citation:
    sentences: Sequence[str]
    chapters: Sequence[str]  # whose papers to cite, beside the book

    @property
    def bibtex(self) -> str:
        return bibtex(*(get_replication(name).citation for name in self.chapters), BOOK_KEY)

    def _repr_html_(self) -> str:
        text = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in self.sentences)
        entries = f'<pre style="overflow-x:auto">{html.escape(self.bibtex)}</pre>'
        return html_block(f'<div style="overflow-wrap:anywhere">{text}</div>{entries}')

    def __repr__(self) -> str:
        return "\n\n".join([*self.sentences, self.bibtex])


def citation(chapter: str, records: Records = None) -> Citation:
    """The chapter's main result, and then what has run at each larger scale."""
    records, systems = published_unless(records), []
    for number, at in enumerate(and_larger_scales(chapter, records)):
        if main := select(at.systems, at.paper.main_system, at.corpus):
            systems.append(main)
        elif number:
            systems += at.own
    if not systems:
        at = comparable_runs(chapter, records)
        name, label = at.paper.main_system.variant, metric_label(at.paper, at.paper.main_metrics[0])
        return Citation([f"{name} has no {label} score on {at.corpus} yet."], [chapter])
    return cite_systems(systems)


def cite_systems(systems: Sequence[System]) -> Citation:
    """Each system's main score, with its recipe, its commit and its records' ids."""
    sentences = []
    for system in systems:
        paper, split = get_replication(system.run.chapter), system.last_split
        metrics = [*paper.main_metrics, *system.records[0].scores[split]]
        metric = next(metric for metric in metrics if system.has(split, metric))
        sentences.append(f"{_whose(system)}. {_statement(system, split, metric)}")
    return Citation(sentences, [system.run.chapter for system in systems])


def _whose(system: System) -> str:
    run, paper = system.run, get_replication(system.run.chapter)
    if run.code or ":" in run.variant:
        recipe = f"Sumbook's recipe for {paper.base_of(run.variant)} ({paper.name})"
        return f"Your own model, trained with {recipe}"
    if code_version(run):
        return f"Your own version of {paper.name}, run with Sumbook's code as you edited it"
    if system.yours:
        return f"{paper.name}, run by you with Sumbook"
    return f"{paper.name}, {'replicated in' if paper.claims else 'from'} Sumbook"


def _statement(system: System, split: str, metric: str) -> str:
    run, paper = system.run, get_replication(system.run.chapter)
    scored, score = system.records[0].splits[split], system.score(split, metric)
    label = with_statistic(paper, metric, scored.protocol)
    name = as_text(name_of(system.selector, run.chapter))
    if run.code:  # which is not the paper's model, whatever its name
        name = f"your model ({system.selector.label})"
    text = (
        f"Trained on {paper.trained_on(run.corpus)} at scale {run.scale}, {name} "
        f"scores {score.score:.2f} ({label}; 95% interval {score.low:.2f} to {score.high:.2f}"
    )
    if run.kind == "neural":
        seeds = len(system.records)
        text += "; one seed" if seeds == 1 else f"; mean of {seeds} seeds"
    text += f") on the {scored.test_set.rows:,} {split} rows of {scored.test_set.corpus}"
    text = " ".join([f"{text} [{_trace(system)}].", *also_trained_on(run)])
    return text if run.is_result else f"{NO_RESULT} {text}"


def _trace(system: System) -> str:
    run, records = system.run, system.records
    commits = dict.fromkeys(_commit(r.run.trained or r.run.provenance) for r in records)
    noun = "record" if len(records) == 1 else "records"
    return (
        f"recipe: {run.command}; {run.parameters:,} parameters, {run.examples:,} examples seen; "
        f"commit {', '.join(commits)}; {noun} {', '.join(record.id for record in records)}"
    )


def _commit(provenance: Provenance) -> str:
    commit = (provenance.commit or "unknown")[:12]
    return f"{commit}+changes" if provenance.uncommitted else commit
