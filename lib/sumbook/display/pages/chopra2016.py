"""For the chapter on Chopra et al.: attention with and without positions, and the fair test."""

from collections.abc import Sequence

from sumbook.display.blocks import labelled
from sumbook.display.figures.alignments import heat_maps
from sumbook.display.figures.stories import (
    Story,
    Study,
    attention,
    forced,
    load_study,
    provenance,
    shown_rows,
    story,
)
from sumbook.display.figures.yours import Figures, Runs, studies_of
from sumbook.display.interactive import Interactive, rounded
from sumbook.display.names import LABELS
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.examples import sample_rows
from sumbook.display.tables.scores import INTERVALS, record_ids
from sumbook.display.tables.table import Cell, Cite, Strong, Table
from sumbook.experiments.replication import get_replication
from sumbook.experiments.replication.checks import ROUGE
from sumbook.experiments.runs.writer import Writer
from sumbook.experiments.verdicts.claims import judge, scored_systems
from sumbook.text.reading import Tokens, read_target

POSITIONS = {"ras-elman": "With positions", "ras-elman-nopos": "Without positions"}
EARLY = 10  # words


def attention_study(writer: Writer) -> dict[str, object]:
    """Attention along each reference headline, on the source as it is and with its halves swapped.
    `early` is the mean share that falls on the first words, over the sample's test split."""

    def along(text: str, source: Tokens, headline: str) -> Story:
        summary = read_target(headline, writer.recipe)
        weights = attention(writer, forced(writer, source, summary))
        return {**story(writer, text, source), "summary": summary, "weights": rounded(weights)}

    def both(row: dict) -> list[Story]:
        source = writer.read(row["source"])
        half = len(source.words) // 2
        swapped = source._replace(words=source.words[half:] + source.words[:half])
        return [along(row["source"], words, row["targets"][0]) for words in (source, swapped)]

    def early(stories: tuple[Story, ...]) -> float:
        shares = [sum(row[:EARLY]) for found in stories for row in found["weights"]]
        return round(sum(shares) / len(shares), 3)

    every = [both(row) for row in sample_rows()]
    shown = [both(row) for row in shown_rows()]
    return {"stories": shown, "early": [early(side) for side in zip(*every)], "rows": len(every)}


def positions_figure(studies: Sequence[Study] = ()) -> Interactive:
    """From an `attention_study` of each of `POSITIONS`: by default, the book's."""
    studies = studies or [load_study(variant) for variant in POSITIONS]

    def joined(number: int, side: int) -> Story:
        maps = []
        for study, name in zip(studies, POSITIONS.values()):
            found = dict(study.data["stories"][number][side])
            note = (
                f"Over {study.data['rows']} stories{' with swapped halves' * side}, the first "
                f"{EARLY} words get {study.data['early'][side]:.0%} of this model's attention."
            )
            maps.append({"name": name, "weights": found.pop("weights"), "note": note})
        return {**found, "maps": maps}

    numbers = range(len(studies[0].data["stories"]))
    return heat_maps(
        "Attention with and without positions",
        "Reference headline, which both models are made to follow",
        [{**joined(number, 0), "swapped": joined(number, 1)} for number in numbers],
        "Swap the source's halves, and watch the strong cells. With no positions, a key depends on "
        "five words and nothing else, so attention must travel with the words. With positions, it "
        f"is free to stay near the start, where news puts its point. {provenance(*studies)}",
    )


def fair_test_table(records: Records = None) -> Table:
    """Claim 8, judged again for each way of training RAS, on two test sets."""
    paper, systems = get_replication("chopra2016"), scored_systems(published_unless(records))
    (claim,) = (claim for claim in paper.claims if claim.number == 8)
    metrics = [LABELS[metric] for metric in ROUGE]
    ways = {"elman": "As above", "scaled": "Scaled keys", "equal_weights": "Scaled keys, 240 units"}
    rows: list[dict[str, Cell]] = []
    shown = []
    for where, test_set in {"test": "Gigaword", "duc2004": "DUC-2004"}.items():
        for ras, name in ways.items():
            checks = [c.replace("elman", ras).replace(".test.", f".{where}.") for c in claim.checks]
            restated = claim.model_copy(update={"checks": checks})
            verdict = judge(paper, restated, systems, "cpu", "gigaword-35k")
            effects = zip(metrics, (outcome.effect for outcome in verdict.outcomes))
            leads = {metric: lead.interval if lead else None for metric, lead in effects}
            row: dict[str, Cell] = {"RAS": name, "Tested on": test_set, **leads}
            compared = verdict.outcomes[0].systems
            rows.append(row | {"Claim 8": Strong(verdict.label), "Records": record_ids(*compared)})
            shown += compared
    margin = f"{claim.comparisons[0].low:g}".replace("-", "−")
    caption = f"RAS's lead over the translation model. Claim 8 needs all three above {margin}."
    columns = ["RAS", "Tested on", *metrics, "Claim 8"]
    notes = [INTERVALS, "“Reversed” also needs Holm's correction for the three comparisons."]
    return Table(caption, columns, rows, notes, {"RAS": 6}, cite=Cite.of(shown, "test"))


# The same figures, from a reader's own runs


def your_positions(runs: Runs) -> Figures:
    if studies := studies_of(runs, list(POSITIONS), attention_study):
        yield labelled("From your runs.", positions_figure(studies))
