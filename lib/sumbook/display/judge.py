"""How far the judge's flag agrees with people, from what benchmarks/judge.py stored."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from sumbook.display.tables.table import Cell, Cite, Table
from sumbook.paths import BOOK
from sumbook.scoring.effects import Seeds, effect
from sumbook.scoring.statistics import Interval, Measure, estimate

STORED = BOOK / "guide/benchmarks/judge.json"
LABELLED_BY = {"falke2019": "Falke et al. (2019)", "frank": "FRANK (Pagnoni et al. 2021)"}
AGREEMENT = "Balanced accuracy %"


def agreement_table(stored: Path = STORED) -> Table:
    rows: list[dict[str, Cell]] = []
    for name, found in json.loads(stored.read_bytes())["sets"].items():
        stories = np.array([key.split()[0] for key in found["rows"]])
        labels = np.array([(row["faithful"], row["flagged"]) for row in found["rows"].values()])
        faithful, flagged = labels.T
        caught, alarms = (
            Measure("ratio", np.c_[flagged & kind, kind], stories) for kind in (~faithful, faithful)
        )
        both = effect([Seeds([caught]), Seeds([alarms])], lambda a, b: (a + 100 - b) / 2)
        rows.append(
            {
                "Labels": LABELLED_BY[name],
                "Judged": f"{len(labels):,} of {found['size']:,}",
                "Unfaithful, flagged %": estimate(caught),
                "Faithful, flagged %": estimate(alarms),
                AGREEMENT: both.interval,
            }
        )
    caption = "The judge's flag against people's labels, on summaries of CNN/Daily Mail articles."
    note = "Balanced accuracy is 50 by chance. The 95% intervals are over stories."
    return Table(caption, list(rows[0]), rows, [note], dict.fromkeys(rows[0], 5), cite=Cite())


@cache  # each column and card asks, and the intervals are resampled
def agreement_note() -> str:
    """It stands beside every figure of the judge's."""
    found = [
        f"{each.score:.0f}% ({each.low:.0f} to {each.high:.0f}) on {row['Labels']}"
        for row in agreement_table().rows
        if isinstance(each := row[AGREEMENT], Interval)
    ]
    return (
        "A flag is a model's label. Against people's labels, its balanced accuracy is "
        f"{' and '.join(found)}, where chance gives 50%."
    )
