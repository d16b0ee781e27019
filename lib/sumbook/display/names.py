"""What systems and metrics are called on a page."""

import re
from collections.abc import Mapping
from typing import Any

from sumbook.display.tables.cells import Name
from sumbook.display.tables.table import Better
from sumbook.experiments.records.metrics import FILTERED, stored_as
from sumbook.experiments.records.systems import System
from sumbook.experiments.replication import Replication, get_replication
from sumbook.experiments.replication.checks import ROUGE
from sumbook.experiments.replication.claims import Selector, describe
from sumbook.scoring.protocols import PROTOCOLS

LABELS = {
    "bleu": "BLEU",
    "copy_rate": "Copied %",
    "new_trigram_rate": "New trigrams %",
    "lead_trigram_rate": "From lead %",
    "repetition_rate": "Repeated %",
    "unknown_rate": "Unknown %",
    "unsupported": "Unsupported %",
    "contradicted": "Flagged %",
    "length": "Words",
    "loss": "Loss in nats",
    "train_loss": "Training loss",
    "valid_loss": "Validation loss",
    **{metric: f"ROUGE-{metric[-1]}" for metric in ROUGE},
    **{f"{metric}_recall": f"ROUGE-{metric[-1]} recall" for metric in ROUGE},
    **{metric + FILTERED: f"ROUGE-{metric[-1]}, filtered" for metric in ROUGE},
}
LOWER_IS_BETTER = {"perplexity", "repetition_rate", "unknown_rate", "unsupported", "contradicted"}
NEITHER_IS_BETTER = {"copy_rate", "length", "new_trigram_rate", "lead_trigram_rate"}


def metric_label(paper: Replication, metric: str) -> str:
    for pattern, label in paper.labels.items():
        if found := re.fullmatch(pattern, metric):
            return found.expand(label)
    return LABELS.get(metric) or metric.replace("_", " ").capitalize()


def with_statistic(paper: Replication, metric: str, protocol: str) -> str:
    """Such as "ROUGE-1 F1", where the label alone would be "ROUGE-1"."""
    label = metric_label(paper, metric)
    return f"{label} {PROTOCOLS[protocol].statistic_name}" if metric in ROUGE else label


def better_ways(columns: Mapping[str, str]) -> dict[str, Better]:
    """Which way is better in each column, given its metric."""
    return {
        column: "lower" if stored_as(metric) in LOWER_IS_BETTER else "higher"
        for column, metric in columns.items()
        if metric not in NEITHER_IS_BETTER
    }


def readable(selector: Selector) -> str:
    """Such as "Attention, greedy search". The names are in the paper's file."""
    name = get_replication(selector.chapter).names.get(selector.variant, selector.variant)
    if selector.title:
        return selector.title.replace(selector.variant, name, 1)
    settings = sorted((selector.recipe | selector.decoding).items())
    return ", ".join([name, *filter(None, (_in_words(*each) for each in settings))])


def name_of(what: System | Selector, seen_from: str | None = None) -> Name:
    """A system's name. Away from its own chapter, `seen_from`, it has its first author's too."""
    selector = what if isinstance(what, Selector) else what.selector
    words, label = readable(selector), what.label
    code = selector.variant if selector.title else selector.label
    paper = get_replication(selector.chapter)
    is_nobody_s = selector.variant in paper.baselines and not paper.claims
    if selector.chapter != seen_from and not is_nobody_s:
        author = first_author(selector.chapter)
        words = f"{author}: {words}"
        label = f"{label} ({selector.chapter})" if seen_from else f"{author}: {label}"
    if isinstance(what, System) and what.yours:
        words = f"Yours: {words}"
    return Name(label, words, "" if words.endswith(code) else code)


def first_author(chapter: str) -> str:
    return get_replication(chapter).name.split()[0]


def _in_words(setting: str, value: Any) -> str:
    match setting, value:
        case "beam", 1:
            return "greedy search"
        case "beam", int():
            return f"beam of {value}"
        case "source_only", True:
            return "source words only"
        case "no_repeat", 3:
            return "trigram blocking"
        case "no_unknown", False:
            return "unknown word allowed"
        case "selection_weights", [0, 0]:
            return "no selector"
        case "extractive_weights", [0, 0, 0, 0]:
            return "no reward for copying"
        case "dropout", 0:
            return "no dropout"
        case "sentences", int():
            return "one sentence" if value == 1 else f"{value} sentences"
        case "train_rows", int():
            return f"{value:,} training rows"
        case "examples", int():
            return f"{value:,} examples"
        case "epochs", int():
            return "one pass" if value == 1 else f"{value} passes"
        case "validate_every" | "judged_rows", _:
            return ""
        case _, {"above": limit}:
            return f"{setting} above {limit}"
    return describe("", {setting: value}).removeprefix(", ")
