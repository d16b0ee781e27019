"""Every system that has summarized the CNN/Daily Mail test set: ours, the lead, and others'."""

from dataclasses import replace
from itertools import cycle

from matplotlib import ticker

from sumbook.corpora.identity import KNOWN
from sumbook.corpora.stories import TOKENIZED
from sumbook.display.colours import BASELINE, colour
from sumbook.display.figures.canvas import Picture, canvas
from sumbook.display.names import LABELS, better_ways, name_of
from sumbook.display.published import Records, with_yours
from sumbook.display.tables.cells import Name
from sumbook.display.tables.scores import record_ids
from sumbook.display.tables.table import Cell, Cite, Table
from sumbook.experiments.durations import duration
from sumbook.experiments.records.outside import outside_systems
from sumbook.experiments.records.systems import System, group
from sumbook.experiments.replication.checks import ROUGE

# On one Tesla K40m, from Section 5 of See et al. (2017), which we know as others quote it.
OUTSIDE_HOURS = {"see2017-baseline": 110, "see2017-pointer": 76, "see2017-coverage": 76}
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


def cost_plot(records: Records = None) -> Picture:
    """A mark for each trained system. Two searches with one network lie one above the other."""
    systems = article_systems(records)
    trained = [(system, hours) for system in systems if (hours := _hours(system))]
    networks = dict.fromkeys((system.run.variant, hours) for system, hours in trained)
    markers = dict(zip(networks, cycle("osD^v<>PXph")))
    told = []
    with canvas(7, 3.8) as figure:
        axes = figure.subplots()
        for system, hours in trained:
            run, score = system.run, system.score("test", "rouge1").score
            outside = run.kind == "outside"
            name = run.notes["title"] if outside else name_of(system).readable
            shade = BASELINE if outside else colour(run.variant, run.chapter)
            label, fill = ("", "white") if run.decoding else (name, shade)
            mark = markers[run.variant, hours]
            axes.plot(hours, score, mark, label=label, color=shade, mfc=fill, mew=1.6, ms=8)
            told.append(f"{name}, {score:.1f} after {duration(3600 * hours)}")
        for lead in (system for system in systems if system.run.kind == "baseline"):
            level = lead.score("test", "rouge1").score
            axes.axhline(level, color="black", alpha=0.6, ls=":", label="Lead-3, with no training")
        axes.set(xscale="log", xlabel="Hours of training", ylabel="ROUGE-1 F1")
        axes.xaxis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    caption = (
        "A hollow mark is the same network with the other search that the table gives it. Our "
        "hours at scale cpu are those of one core, on shared machines, of which some are over "
        "twice as fast as others. See et al.'s are those of a Tesla K40m GPU, from their Section "
        "5 as others quote it, without the short stage that adds coverage. SimCLS is left out, "
        "since most of its cost is pretraining."
    )
    return Picture(figure, f"ROUGE-1 against hours of training. {'. '.join(told)}.", caption)


def _hours(system: System) -> float:
    return OUTSIDE_HOURS.get(system.run.variant, system.run.train_seconds / 3600)
