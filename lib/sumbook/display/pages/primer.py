"""The primer's figure, and its words: our summarizers, the papers', and a baseline."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sumbook.display.blocks import Sentence
from sumbook.display.colours import colour
from sumbook.display.interactive import Interactive
from sumbook.display.names import LABELS, readable
from sumbook.display.published import Records
from sumbook.display.tables.headline import Headline, gain, headlines
from sumbook.display.tables.scores import ScoreRow
from sumbook.experiments.records.systems import System
from sumbook.experiments.replication.checks import ROUGE
from sumbook.papers import get_paper
from sumbook.scoring.statistics import Interval

NOTICE = "Notice the distance to the dashed line, and how it changes with the score."
Line = tuple[ScoreRow, System]


def main_finding(records: Records = None) -> Interactive | Sentence:
    """Drawn from the headline results at the scale where most summarizers have run."""

    def lines_of(headline: Headline) -> list[Line]:
        ran = [(row, row.system) for row in headline.rows if row.system]
        return [line for line in ran if all(line[1].has("test", metric) for metric in ROUGE)]

    headline = max(headlines(records), key=lambda each: len(lines_of(each)), default=None)
    lines = lines_of(headline) if headline else []
    models = [line for line in lines if line[1].run.kind != "baseline"]
    baselines = [system for _, system in lines if system.run.kind == "baseline"]
    if not (headline and models):
        return Sentence("No summarizer's results are published yet.")

    views, table = [_view(metric, models, baselines) for metric in ROUGE], headline.table()
    scores = "; ".join(f"{row['name']} {row['score']:.1f}" for row in views[0]["rows"])
    return Interactive(
        script="finding",
        title="Our summarizers, beside the papers’ figures",
        data=views,
        alt=f"A dot plot of scores. {views[0]['words']} {views[0]['label']} by model: {scores}.",
        caption=" ".join([NOTICE, table.caption, *table.notes]),
    )


def _view(metric: str, models: Sequence[Line], baselines: Sequence[System]) -> dict[str, Any]:
    label = LABELS[metric]
    rows: list[dict[str, Any]] = [
        {
            "name": readable(system.selector),
            "paper": get_paper(system.run.chapter).name,
            "colour": colour(system.run.variant),
            "published": float(figure.value) if (figure := row.published(metric)) else None,
            **vars(system.score("test", metric)),
        }
        for row, system in models
    ]
    best = max(rows, key=lambda row: row["score"])
    words = [f"On {label}, “{best['name']}” scores highest, at {best['score']:.1f}."]

    reference = None
    if baselines:
        baseline = max(baselines, key=lambda system: system.score("test", metric).score)
        name, score = readable(baseline.selector), baseline.score("test", metric).score
        reference = {"name": name, "score": score}
        gaps = [gain(system, baseline, metric) for _, system in models]
        words.append(
            f"The baseline “{name}” learns nothing, and scores {score:.1f}. "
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
