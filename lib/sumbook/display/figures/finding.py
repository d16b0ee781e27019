"""The front page's figure, and its words: our summarizers, the papers', and a baseline."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sumbook.display.blocks import Sentence
from sumbook.display.colours import colour
from sumbook.display.interactive import Interactive
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.across import gain
from sumbook.display.tables.scores import headline_tables
from sumbook.display.tables.table import Cell, Table
from sumbook.experiments.records.systems import System, group
from sumbook.scoring.statistics import Interval

METRICS = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L"}
NOTICE = "Notice the distance to the dashed line, and how it changes with the score."
Line = tuple[dict[str, Cell], System]


def main_finding(records: Records = None) -> Interactive | Sentence:
    """Drawn from the table of headline results in which most summarizers have run."""
    records = list(published_unless(records))
    systems = {system.records[0].id: system for system in group(records)}

    def lines_of(table: Table) -> list[Line]:
        rows = [row for row in table.rows if all(map(row.get, METRICS.values()))]
        return [(row, systems[str(row["Records"]).split()[0]]) for row in rows]

    table = max(reversed(headline_tables(records)), key=lambda table: len(lines_of(table)))
    lines = lines_of(table)
    models = [line for line in lines if line[1].run.kind != "baseline"]
    baselines = [system for _, system in lines if system.run.kind == "baseline"]
    if not models:
        return Sentence("No summarizer's results are published yet.")

    views = [_view(metric, models, baselines) for metric in METRICS]
    scores = "; ".join(f"{row['name']} {row['score']:.1f}" for row in views[0]["rows"])
    return Interactive(
        script="finding",
        title="Our summarizers, beside the papers’ figures",
        data=views,
        alt=f"A dot plot of scores. {views[0]['words']} {views[0]['label']} by model: {scores}.",
        caption=" ".join([NOTICE, table.caption, *table.notes]),
    )


def _view(metric: str, models: Sequence[Line], baselines: Sequence[System]) -> dict[str, Any]:
    label = METRICS[metric]
    rows: list[dict[str, Any]] = []
    for row, system in models:
        published = row.get(f"Paper {label.replace('ROUGE', 'R')}")
        rows.append(
            {
                "name": system.label,
                "paper": str(row["System"]).rpartition(": ")[0],
                "colour": colour(system.run.variant),
                "published": float(str(published)) if published else None,
                **vars(system.score("test", metric)),
            }
        )
    best = max(rows, key=lambda row: row["score"])
    words = [f"On {label}, {best['name']} scores highest, at {best['score']:.1f}."]

    reference = None
    if baselines:
        baseline = max(baselines, key=lambda system: system.score("test", metric).score)
        reference = {"name": baseline.label, "score": baseline.score("test", metric).score}
        gaps = [gain(system, baseline, metric) for _, system in models]
        words.append(
            f"The baseline {baseline.label} learns nothing, and scores {reference['score']:.1f}. "
            f"Compared row by row, {_standing(gaps)}."
        )
    if short := [row["score"] - row["published"] for row in rows if row["published"]]:
        words.append(f"Ours are {_span(min(short), max(short))} the published figures.")
    return {"label": label, "rows": rows, "baseline": reference, "words": " ".join(words)}


def _standing(gaps: Sequence[Interval]) -> str:
    places = Counter(
        "above it" if gap.low > 0 else "below it" if gap.high < 0 else "within its noise"
        for gap in gaps
    )
    if len(places) == 1:
        return f"every model here is {next(iter(places))}"
    *most, last = (f"{n} {'is' if n == 1 else 'are'} {place}" for place, n in places.most_common())
    return f"{', '.join(most)} and {last}"


def _span(low: float, high: float) -> str:
    if low < 0 < high:
        return f"from {-low:.1f} points below to {high:.1f} above"
    sizes = dict.fromkeys(f"{size:.1f}" for size in sorted([abs(low), abs(high)]))
    return f"{' to '.join(sizes)} points {'below' if low < 0 else 'above'}"
