"""A reader's runs beside the book's: scores, paired differences, verdicts and a citation.

Each function takes the reader's records, as `session.run` returns them. `your_results` has it all.
"""

from collections.abc import Iterable, Sequence

from sumbook.choices import SCALES
from sumbook.display.blocks import Blocks, Heading, Sentence
from sumbook.display.citing import Citation, cite_systems
from sumbook.display.names import name_of
from sumbook.display.tables.cells import Name
from sumbook.display.tables.costs import cost_table
from sumbook.display.tables.paired import differences_table
from sumbook.display.tables.scores import ScoreRow, paper_figures, score_table
from sumbook.display.tables.table import Table, together
from sumbook.display.verdicts.claims import claim_cards
from sumbook.errors import UserError
from sumbook.experiments.records.comparable import ComparableRuns, row_order
from sumbook.experiments.records.contenders import Contender, require_same_rows
from sumbook.experiments.records.record import Record, load_records, marked
from sumbook.experiments.records.systems import System, group
from sumbook.experiments.replication import Replication, all_replications, get_replication
from sumbook.experiments.verdicts.claims import judge


def your_results(records: Iterable[Record]) -> Blocks:
    """All that can be said of the records, chapter by chapter."""
    records, blocks = list(records), Blocks()
    for paper in all_replications():
        if ran := [record for record in records if record.run.chapter == paper.chapter]:
            blocks += [Heading(paper.name), your_scores(paper.chapter, ran)]
            blocks += [your_differences(paper.chapter, ran), your_claims(paper.chapter, records)]
            if any(record.run.train_seconds and not record.run.trained for record in ran):
                blocks.append(cost_table(paper.chapter, marked(ran)))
            blocks.append(your_citation(paper.chapter, ran))
    return blocks


def your_scores(chapter: str, records: Iterable[Record]) -> Table:
    """The reader's scores first, then the book's for the same variants, with the paper's beside
    them. There is a table for each scale, training corpus and test set, so no run is left out."""
    records = list(records)
    paper, (yours, books) = get_replication(chapter), _systems(chapter, records)
    places: dict[tuple[str, str, str, str], list[System]] = {}
    for system in yours:
        place = system.run.scale, system.run.corpus, system.tested_on, system.last_split
        places.setdefault(place, []).append(system)

    tables = []
    for (scale, corpus, tested_on, split), systems in places.items():
        at, shown = ComparableRuns(paper, scale, corpus, systems), _metrics(paper, systems)
        unchanged = [system.without(system.run.overrides) for system in systems]
        others = {id(b): b for s in (*systems, *unchanged) if (b := _counterpart(s, books))}
        figures = []
        if at.is_result and corpus in paper.corpora:
            figures = paper_figures(paper, shown, tested_on, split)
        rows = [
            ScoreRow(
                _name(system, systems[0]),
                system,
                [figure for figure in figures if figure.ours and system.matches(figure.ours)],
            )
            for system in (*systems, *others.values())
        ]
        caption = f"{at} Your runs, scored on the {split} split of {tested_on}."
        tables.append(score_table(paper, caption, rows, split, shown))
    shown_ids = {record.id for system in yours for record in system.records}
    if twins := [r.id for r in records if r.run.chapter == chapter and r.id not in shown_ids]:
        note = "Left out, as another of your records has the same settings, seed and outputs"
        tables[0].notes.append(f"{note}: {', '.join(twins)}.")
    return together(tables or [Table("You have no finished run of this chapter.", [], [])])


def your_differences(chapter: str, records: Iterable[Record]) -> Table | Sentence:
    """Each of the reader's systems less the book's, where both were scored on the same rows. If
    several of the reader's share their rows, each is also set against the first."""
    paper, (yours, books) = get_replication(chapter), _systems(chapter, records)
    metrics = paper.main_metrics
    yours = [s for s in yours if s.run.is_result and all(s.has("test", m) for m in metrics)]
    rivals = [(system, _counterpart(system, books)) for system in yours]
    for number, system in enumerate(yours):
        rivals.append((system, next((s for s in yours[:number] if _same_rows(s, system)), None)))
    pairs: dict[str, list[tuple[Name, Contender, Contender]]] = {}  # by test set
    for system, rival in rivals:
        if rival and all(rival.has("test", metric) for metric in metrics):
            whose = "" if rival.yours else "The book's: "
            words = f"{_name(system, system).readable} − {whose}{_name(rival, system).readable}"
            name = Name(f"{system.label} − {rival.label}", words)
            ours, theirs = Contender.of(system), Contender.of(rival)
            pairs.setdefault(ours.test_set.hash, []).append((name, ours, theirs))
    if not pairs:
        return Sentence("No other result is on the same test rows, so there is nothing to pair.")
    return together([differences_table(paper, each, metrics) for each in pairs.values()])


def your_claims(chapter: str, records: Iterable[Record]) -> Table | Sentence:
    """The paper's claims that the reader's runs can judge, with no help from the book's models.

    Runs count as the paper's variants if all share their changes, such as a smaller budget.
    """
    paper, (yours, _) = get_replication(chapter), _systems(None, records)
    settings: dict[str, list[System]] = {}
    for system in (s for s in yours if s.run.is_result and s.last_split == "test"):
        settings.setdefault(repr((system.run.scale, system.run.corpus)), []).append(system)

    tables = []
    for systems in settings.values():
        changes = {repr(sorted(s.run.overrides.items())): s.run.overrides for s in systems}
        for shared in [{}, *filter(None, changes.values())]:
            plain = [
                s.without(shared) for s in systems if shared.items() <= s.run.overrides.items()
            ]
            run = systems[0].run
            found = [judge(paper, claim, plain, run.scale, run.corpus) for claim in paper.claims]
            if found := [verdict for verdict in found if verdict.outcomes and not verdict.missing]:
                caption = f"The claims of {paper.name}, judged on your runs alone"
                said = ", ".join(f"{name}={value}" for name, value in sorted(shared.items()))
                caption += f", all with {said}." if shared else "."
                tables.append(claim_cards(paper, found, caption))
    if tables:
        return together(tables)
    return Sentence(
        "Your runs judge none of the paper's claims. A claim needs every system that it compares, "
        "trained with the same settings, and above the smoke scale."
    )


def your_citation(chapter: str, records: Iterable[Record]) -> Citation:
    return cite_systems(_systems(chapter, records)[0])


def _systems(chapter: str | None, records: Iterable[Record]) -> tuple[list[System], list[System]]:
    """The reader's, in the order of the paper's file, and the book's. They are grouped together,
    so that the luck of a reader's one seed can be judged from the book's seeds."""
    systems = group([*load_records(), *marked(records)])
    systems = [system for system in systems if chapter in (None, system.run.chapter)]
    systems.sort(key=lambda s: row_order(get_replication(s.run.chapter), s.run.variant, s.label))
    return [s for s in systems if s.yours], [s for s in systems if not s.yours]


def _counterpart(system: System, books: Sequence[System]) -> System | None:
    """The book's system that is most like a reader's, of those scored on the same rows. For a
    reader's own model, it is the variant that was edited, or else the paper's headline variant."""
    run, paper = system.run, get_replication(system.run.chapter)
    base = paper.base_of(run.variant)

    def distance(book: System) -> tuple[bool | int, ...]:
        same = ("corpus", "scale", "overrides", "decoding")
        unlike = [getattr(book.run, name) != getattr(run, name) for name in same]
        return book.run.variant != base, *unlike, SCALES.index(book.run.scale)

    found = [
        book
        for book in books
        if book.run.variant in (base, paper.headline)
        and book.run.overrides in ({}, run.overrides)
        and book.run.decoding in ({}, run.decoding)
        and _same_rows(book, system)
    ]
    return min(found, key=distance, default=None) if run.is_result else None


def _same_rows(first: System, second: System) -> bool:
    if not first.last_split == second.last_split == "test":
        return False
    ours, theirs = Contender.of(first), Contender.of(second)
    try:
        require_same_rows([ours, theirs])
    except UserError:
        return False
    return ours.is_masked == theirs.is_masked


def _name(system: System, beside: System) -> Name:
    """With its scale and corpus, if they are not those of the run that it stands beside."""
    name, run = name_of(system, system.run.chapter), system.run
    if (run.scale, run.corpus) == (beside.run.scale, beside.run.corpus):
        return name
    return Name(name, f"{name.readable}, at scale {run.scale} on {run.corpus}", name.code)


def _metrics(paper: Replication, systems: Sequence[System]) -> Sequence[str]:
    """The paper's. A run that has none of them shows the first that it has."""
    split, metrics = systems[0].last_split, list(paper.main_metrics)
    for system in systems:
        if not any(system.has(split, metric) for metric in metrics):
            metrics.append(next(iter(system.records[0].scores[split])))
    return [metric for metric in metrics if any(system.has(split, metric) for system in systems)]
