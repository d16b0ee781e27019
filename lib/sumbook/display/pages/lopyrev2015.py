"""The probes of Lopyrev's chapter, as tables and figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns

from sumbook.display.colours import BASELINE, colour
from sumbook.display.figures.canvas import Picture, canvas
from sumbook.display.figures.stories import MODEL_WRITTEN, SHOWN, story
from sumbook.display.figures.yours import Figures, Runs, first_that, from_run
from sumbook.display.interactive import Interactive, rounded
from sumbook.display.tables.examples import sample_rows
from sumbook.display.tables.table import Cell, Table
from sumbook.experiments.records.record import Record, load_records
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.devices import pick_device
from sumbook.experiments.runs.writer import Writer
from sumbook.experiments.studies.lopyrev2015 import (
    attention_units,
    can_probe,
    word_classes,
    word_probes,
)

CHAPTER = "lopyrev2015"
HEADINGS = {
    "wants": "The decoder wants",
    "supplies": "Attention supplies",
    "crossed": "Decoder state as context",
    "recalls": "Attending here recalls",
}


def probe_table(writer: Writer, text: str, probes: Sequence[str]) -> Table:
    found = word_probes(writer, text)
    rows: list[dict[str, Cell]] = [
        {"Word": word, **{HEADINGS[name]: " · ".join(found[name][i][1]) for name in probes}}
        for i, (word, _) in enumerate(found[probes[0]])
    ]
    return Table(
        f"Model-written source: {text}", list(rows[0]), rows, wrap=dict.fromkeys(rows[0], 3)
    )


def committed_record() -> Record:
    """The published training run whose weights are the chapter's committed model."""
    weights = model_files.load(CHAPTER, pick_device("cpu")).card.run.weights
    return next(r for r in load_records() if r.run.weights == weights and not r.run.trained)


def unit_explorer(writer: Writer, classes: Sequence[dict[str, Any]], count: int = 4) -> Interactive:
    """Each attention unit on a few stories. `classes` is a record's study of the units."""
    texts = [row["source"] for row in sample_rows()]
    sources = [writer.read(text) for text in texts]
    values = attention_units(writer, sources)
    every, words = np.concatenate(values), [word for source in sources for word in source.words]
    mean, spread = every.mean(axis=0), every.std(axis=0) + 1e-9

    def first_words(places: np.ndarray, count: int = 6) -> str:
        return " · ".join(list(dict.fromkeys(words[i] for i in places))[:count])

    def finding(name: str, unit: int, sign: int) -> str:
        extreme = (-sign * every[:, unit]).argsort()[: len(words) // 10]
        marked = in_class[name][extreme]
        return (
            f"Of the tenth of words on which unit {unit} is "
            f"{'highest (blue)' if sign > 0 else 'lowest (orange)'}, {marked.mean():.0%} are "
            f"{name}s, against {in_class[name].mean():.0%} of all words. "
            f"Among them: {first_words(extreme[marked], 4) or 'none'}. "
            f"It also responds to: {first_words(extreme[~marked], 4) or 'nothing else'}."
        )

    in_class = word_classes(sources)
    found = [{**c, "text": finding(c["class"], c["unit"], c["sign"])} for c in classes]
    units = [
        f"Unit {unit} is highest on: {first_words(order[::-1])}. "
        f"It is lowest on: {first_words(order)}."
        for unit, order in enumerate(every.argsort(axis=0).T)
    ]
    shades = (((values[i] - mean) / spread / 3).clip(-1, 1).T for i in SHOWN[:count])
    stories = [{**story(writer, texts[i]), "values": rounded(s, 2)} for i, s in zip(SHOWN, shades)]
    return Interactive(
        "units",
        "What each attention unit responds to",
        {"stories": stories, "units": units, "classes": found},
        f"Stories, shaded by one of {len(units)} units. {' '.join(c['text'] for c in found)}",
        "Pick a unit with the slider, the menu or the grid. Blue is above the unit's mean and "
        "orange below, at full strength three standard deviations away. Notice that a unit leans "
        "towards its class, but responds to other words too. Means and shares are "
        f"over {len(texts)} stories. {MODEL_WRITTEN}",
    )


def unit_figure(record: Record | None = None) -> Picture:
    record = record or committed_record()
    study = pd.DataFrame(record.run.notes["attention_units"])
    table = study.rename(columns={"auc": "trained", "untrained_auc": "untrained"}).melt(
        "class", ["trained", "untrained"], var_name="Network"
    )
    hues = {"trained": colour(CHAPTER), "untrained": BASELINE}
    with canvas(4.8, 3.6) as figure:
        axes = figure.subplots()
        sns.barplot(table, x="value", y="class", hue="Network", palette=hues, ax=axes)
        axes.set(xlim=(0.5, 1), ylabel="", xlabel="Held-out area under the curve (0.5 is chance)")
    rows = study.to_dict("records")
    scores = (f"{r['class']} {r['auc']:.2f} against {r['untrained_auc']:.2f}" for r in rows)
    ahead = int((study["auc"] > study["untrained_auc"]).sum())
    return Picture(
        figure,
        f"Bars for the best trained unit against the best untrained one: {', '.join(scores)}.",
        f"Notice the gap in each pair, not the length of a bar. The trained unit is ahead for "
        f"{ahead} of {len(study)} classes. One seed, on the validation split of "
        f"{record.run.corpus}.",
    )


# The same figures, from a reader's own runs


def your_attention_units(runs: Runs) -> Figures:
    for run, writer in first_that(runs, lambda writer: can_probe(writer.network)):
        story = sample_rows()[2]["source"]
        yield from_run(run, probe_table(writer, story, ["wants", "supplies", "crossed"]))
        if classes := run.run.notes.get("attention_units"):  # none, with too little text to tag
            yield from_run(run, unit_explorer(writer, classes))
            yield from_run(run, unit_figure(run))
