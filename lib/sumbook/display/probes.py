"""The probes of Lopyrev (2015), as tables, a widget and a figure."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
import seaborn as sns

from sumbook.display.examples import sample_rows
from sumbook.display.figures import Picture, canvas
from sumbook.display.widgets import gallery, panel, shaded
from sumbook.results.formats import Cell, Table
from sumbook.results.record import Record, load_records
from sumbook.runs import saved
from sumbook.runs.probes import attention_units, word_probes
from sumbook.runs.writer import Writer
from sumbook.training.devices import pick_device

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
    return Table(f"Model-written source: {text}", list(rows[0]), rows)


def committed_record() -> Record:
    """The published training run whose weights are the chapter's committed model."""
    weights = saved.load(CHAPTER, pick_device("cpu")).card.run.weights
    return next(r for r in load_records() if r.run.weights == weights and not r.run.trained)


def unit_gallery(writer: Writer, stories: int = 3) -> widgets.VBox:
    sources = [writer.read(row["source"]) for row in sample_rows()[:stories]]
    units = attention_units(writer, sources)
    every = np.concatenate(units)
    mean, spread = every.mean(axis=0), every.std(axis=0)

    def page(best: dict[str, Any]) -> widgets.HTML:
        shades = (best["sign"] * ((u - mean) / spread)[:, best["unit"]] / 2 for u in units)
        lines = (shaded(s.words, shade.clip(-1, 1).tolist()) for s, shade in zip(sources, shades))
        return panel("".join(f"<p>{line}</p>" for line in lines))

    study = committed_record().run.notes["attention_units"]
    return gallery(
        "Class", {f"{best['class']} (unit {best['unit']})": page(best) for best in study}
    )


def unit_figure() -> Picture:
    record = committed_record()
    study = pd.DataFrame(record.run.notes["attention_units"])
    table = study.rename(columns={"auc": "trained", "untrained_auc": "untrained"}).melt(
        "class", ["trained", "untrained"], var_name="Network"
    )
    with canvas(6.5, 3.4) as figure:
        axes = figure.subplots()
        sns.barplot(table, x="value", y="class", hue="Network", ax=axes)
        axes.set(xlim=(0.5, 1), ylabel="", xlabel="Held-out area under the curve (0.5 is chance)")
        sns.move_legend(axes, "upper left", bbox_to_anchor=(1, 1), frameon=False)
    rows = study.to_dict("records")
    scores = (f"{r['class']} {r['auc']:.2f} against {r['untrained_auc']:.2f}" for r in rows)
    ahead = int((study["auc"] > study["untrained_auc"]).sum())
    return Picture(
        figure,
        f"Bars for the best trained unit against the best untrained one: {', '.join(scores)}.",
        f"Notice the gap in each pair, not the length of a bar. The trained unit is ahead for "
        f"{ahead} of {len(study)} classes. One seed, on the validation split of "
        f"{record.run.corpus}; record {record.id}.",
    )
