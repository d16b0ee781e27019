"""The figures that a record can give: those that it stores, and those that follow from them.

loss             the logarithm of perplexity, in nats a word
METRIC_filtered  the metric on the Gigaword test rows that pass Rush's filter
split "run"      a fact about the training, such as seconds_per_example
"""

import numpy as np

from sumbook.experiments.records.record import Record, Run
from sumbook.experiments.replication.claims import paper_test_sets
from sumbook.scoring.statistics import Measure

FILTERED = "_filtered"


def passes_filter(source: str, headline: str) -> bool:
    """The rules of length and overlap by which Rush et al. chose their training pairs, but not
    the published test pairs."""
    article, title = source.split(), headline.split()
    shared = {word for word in title if len(word) > 3} & set(article)
    return 10 < len(article) < 100 and 3 < len(title) < 50 and bool(shared)


def is_filtered(metric: str) -> bool:
    return metric.endswith(FILTERED)


def stored_as(metric: str) -> str:
    metric = metric.removesuffix(FILTERED)
    return "perplexity" if metric == "loss" else metric


def has(record: Record, split: str, metric: str) -> bool:
    if split == "run":
        return run_fact(record.run, metric) is not None
    if split not in record.splits or stored_as(metric) not in record.splits[split].scores:
        return False
    return not is_filtered(metric) or bool(_failing(record, split))


def measure(record: Record, split: str, metric: str) -> Measure:
    if split == "run":
        return Measure("average", np.array([run_fact(record.run, metric)]))
    if is_filtered(metric):
        whole = measure(record, split, metric.removesuffix(FILTERED))
        return Measure(whole.kind, np.delete(whole.rows, _failing(record, split), axis=0))
    stored = record.measures(split)[stored_as(metric)]
    return Measure("loss", stored.rows, stored.topics) if metric == "loss" else stored


def run_fact(run: Run, name: str) -> float | None:
    """A figure from the best point of the curve, or from `notes`."""
    facts = dict(run.notes)
    if run.examples:
        facts["seconds_per_example"] = run.train_seconds / run.examples
    if points := [point for point in run.curve if point.valid_loss is not None]:
        best = min(points, key=lambda point: point.valid_loss or 0)
        facts |= best.model_dump() | {"examples_to_best": best.examples}
    return facts[name] if isinstance(facts.get(name), int | float) else None


def _failing(record: Record, split: str) -> list[int]:
    rows = record.splits[split].test_set.hash
    return next(
        (known.fail_filter for known in paper_test_sets().values() if known.hash == rows), []
    )
