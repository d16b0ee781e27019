"""Every system that has summarized the CNN/Daily Mail test set: ours, the lead, and others'."""

from dataclasses import replace

from sumbook.corpora.identity import KNOWN
from sumbook.corpora.stories import TOKENIZED
from sumbook.display.names import LABELS, better_ways, name_of
from sumbook.display.published import Records, with_yours
from sumbook.display.tables.cells import Cell, Name
from sumbook.display.tables.scores import record_ids
from sumbook.display.tables.table import Cite, Table
from sumbook.experiments.records.outside import outside_systems
from sumbook.experiments.records.systems import System, group
from sumbook.papers.checks import ROUGE

MEASURES = ("length", "repetition_rate", "new_trigram_rate", "lead_trigram_rate")
TEST = KNOWN[TOKENIZED].splits["test"]
NOTES = [
    "ROUGE is F1, with 95% intervals over rows and over any seeds.",
    "Words counts tokens, punctuation included. The last three columns are shares of a summary's "
    "trigrams: those that it has used before, that the article lacks, and that the article's first "
    "three sentences hold.",
    "An outside system's released summaries are scored as ours are, so its figures may differ from "
    "those in its paper.",
]


def article_systems(records: Records = None) -> list[System]:
    """Those scored on the test rows of `cnndm-ptb`, at any scale. The best ROUGE-1 comes first."""
    results = [r for r in with_yours(records) if r.run.is_result and "test" in r.splits]
    systems = [*group(results), *outside_systems().values()]
    tested = [s for s in systems if s.records[0].splits["test"].test_set.hash == TEST.hash]
    return sorted(tested, key=lambda system: -system.score("test", "rouge1").score)


def articles_table(records: Records = None) -> Table:
    """ROUGE, beside the measures that tell a summary from a copy of the lead."""
    systems = article_systems(records)
    rouge = {LABELS[metric]: metric for metric in ROUGE}
    rows: list[dict[str, Cell]] = [
        {
            "System": _name(system),
            **{label: system.score("test", metric) for label, metric in rouge.items()},
            **{LABELS[metric]: _figure(system, metric) for metric in MEASURES},
            "Records": record_ids(system),
        }
        for system in systems
    ]
    cite = Cite.of(systems, "test")
    ours = [system.run.chapter for system in systems if system.run.kind != "outside"]
    return Table(
        f"Summaries of whole articles, on the {TEST.rows:,} test rows of {TOKENIZED}.",
        ["System", *rouge, *map(LABELS.__getitem__, MEASURES)],
        rows,
        NOTES,
        wrap={"System": 9} | {LABELS[metric]: 3 for metric in MEASURES},
        better=better_ways(rouge),
        cite=cite and replace(cite, chapters=list(dict.fromkeys(ours))),
    )


def _name(system: System) -> Name:
    run = system.run
    if run.kind == "outside":
        return Name(run.variant, f"Outside: {run.notes['title']}", run.variant)
    if run.kind == "baseline":
        return name_of(system, run.chapter)
    name = name_of(system)
    place = f"scale {run.scale}" + (f", trained on {run.corpus}" if run.corpus != TOKENIZED else "")
    return Name(f"{name}, {place}", f"{name.readable}, {place}", name.code)


def _figure(system: System, metric: str) -> str | None:
    return f"{system.score('test', metric).score:.1f}" if system.has("test", metric) else None
