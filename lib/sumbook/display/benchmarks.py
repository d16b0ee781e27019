"""The guide's tables of speed, from the files that `make benchmark` writes."""

import json
from collections.abc import Sequence
from statistics import median
from typing import Any

from sumbook.display.tables.table import Cell, Table
from sumbook.paths import BOOK

FOLDER = BOOK / "guide" / "benchmarks"

Figures = dict[str, Any]


def load(name: str) -> Figures:
    return json.loads((FOLDER / f"{name}.json").read_bytes())


def spread(values: Sequence[float], digits: int = 1) -> str:
    """The median and the range."""
    middle, low, high = (f"{x:,.{digits}f}" for x in (median(values), min(values), max(values)))
    return f"{middle} ({low}–{high})" if len(values) > 1 else middle


def _table(figures: Figures, heading: str, rows: dict[str, dict[str, Cell]]) -> Table:
    origin = figures["provenance"]
    caption = f"Measured on {origin['hardware']}, with PyTorch {origin['versions']['torch']}."
    lines = [{heading: name, **cells} for name, cells in rows.items()]
    return Table(caption, list(lines[0]), lines, wrap={heading: 10})


def race_times(race: Figures) -> tuple[float, float, list[float]]:
    """The peer's best ROUGE-1, its seconds to reach it, and ours for each seed that did."""
    seconds, best = max(race["peer"], key=lambda point: point[1])
    passed = ([time for time, score in points if score >= best] for points in race["ours"])
    return best, seconds, [min(times) for times in passed if times]


def peer_table(figures: Figures) -> Table:
    train, decode = figures["training"], figures["decoding"]
    best, seconds, ours = race_times(figures["race"])
    lost = decode["rouge1"]["ours"] - decode["rouge1"]["restricted"]

    def row(us: list[float], peer: list[float], goal: float, fair: bool, rate: bool = False) -> Any:
        if not us:
            return "not reached", spread(peer), "–", f"{goal:g}: missed"
        ratios = [a / b if rate else b / a for a, b in zip(us, peer * len(us))]
        verdict = "met" if fair and median(ratios) >= goal else "missed"
        return spread(us), spread(peer), spread(ratios, 2), f"{goal:g}: {verdict}"

    every_seed = len(ours) == len(figures["race"]["ours"])
    rows = {
        "Training the same model (pairs a second)": row(
            train["ours"], train["peer"], 1.5, True, True
        ),
        "The same, with the peer's usual allocator": row(
            train["ours"], train["peer_as_installed"], 1.5, True, True
        ),
        f"Training to a validation ROUGE-1 of {best:.1f} (s)": row(ours, [seconds], 4, every_seed),
        "Decoding the test set, all words (s)": row(decode["ours"], decode["peer"], 1.5, True),
        "Decoding it, restricted (s)": row(decode["restricted"], decode["peer"], 5, lost <= 0.1),
    }
    columns = ["Sumbook", f"OpenNMT-py {figures['peer']}", "Times faster", "Our goal"]
    return _table(
        figures, "Task", {task: dict(zip(columns, cells)) for task, cells in rows.items()}
    )


def decoding_sentence(figures: Figures) -> str:
    decode = figures["decoding"]
    rouge = decode["rouge1"]
    return (
        f"Over all words, the two searches agreed on {decode['same_summaries']:.1%} of the rows. "
        f"Test ROUGE-1 was {rouge['peer']:.2f} for the peer, {rouge['ours']:.2f} for us, and "
        f"{rouge['restricted']:.2f} when we chose among the source's words and the "
        f"{decode['frequent_words']:,} most frequent."
    )


def models_table(figures: Figures) -> Table:
    share = f"Share of {figures['matrix_rate'] / 1e9:,.0f} GFLOPS"
    rows: dict[str, dict[str, Cell]] = {
        name: {
            "Examples a second": f"{model['examples_a_second']:,.0f}",
            "Waiting for data": f"{model['waiting']:.1%}",
            share: f"{model['share_of_matrix_rate']:.0%}",
        }
        for name, model in figures["models"].items()
    }
    return _table(figures, "Model", rows)


def preparation_table(figures: Figures) -> Table:
    rows: dict[str, dict[str, Cell]] = {
        f"{size['pairs']:,} pairs": {
            "Preparing (s)": f"{size['prepare']:,.0f}",
            "Its peak memory (MiB)": f"{size['mib']:,.0f}",
            "Starting to train (s)": f"{size['start']:.1f}",
        }
        for size in figures["sizes"]
    }
    return _table(figures, "Corpus", rows)


def commands_table(figures: Figures) -> Table:
    names = {"help": "sumbook --help", "score": "sumbook score, 1,951 rows"}
    return _table(
        figures, "Command", {n: {"Seconds": spread(figures[key], 2)} for key, n in names.items()}
    )


def browser_table(figures: Figures) -> Table:
    rows: dict[str, dict[str, Cell]] = {
        page["chapter"]: {
            "First load, gzipped (MB)": f"{page['first_load']['gzipped'] / 1e6:.2f}",
            "Model (MB)": f"{page['model']['bytes'] / 1e6:.2f}",
            "Median answer (ms)": f"{page['median_ms']:.0f}",
            "Slowest (ms)": f"{page['slowest_ms']:.0f}",
        }
        for page in figures["chapters"]
    }
    return _table(figures, "Chapter", rows)
