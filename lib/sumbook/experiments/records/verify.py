"""Recomputing what has been published."""

from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from sumbook.corpora.store import Split, load_split, split_file
from sumbook.errors import UserError
from sumbook.experiments.records.metrics import passes_filter
from sumbook.experiments.records.publish import objections, published_path, shows_outputs
from sumbook.experiments.records.record import (
    OUTPUTS,
    RECORD,
    ROW_DIGITS,
    ROWS,
    SCORE_DECIMALS,
    Record,
    read_record,
    sha256,
)
from sumbook.experiments.replication.claims import paper_test_sets
from sumbook.paths import OUTSIDE, RESULTS, WEIGHTS
from sumbook.scoring.faithfulness import word_measures
from sumbook.scoring.protocols import PROTOCOLS
from sumbook.scoring.signature import signature
from sumbook.scoring.statistics import estimate
from sumbook.scoring.summaries import measure_summaries

# A stored score is rounded, so it is off by half its last digit at most; one changed in that digit
# is off by more. Machines differ by far less than the margin added here.
TOLERANCE = 0.5 * 10**-SCORE_DECIMALS + 1e-9


@dataclass(frozen=True)
class Finding:
    name: str
    checked: str  # what was recomputed, and from what
    problems: list[str]


def verify(root: Path = RESULTS, weights: Path | None = WEIGHTS) -> Iterator[Finding]:
    """A finding for each record under `root`, then for each committed model's weights."""
    load = cache(load_split)
    scored: dict[tuple[str, str | None], str] = {}
    files = (file for name in (RECORD, ROWS, OUTPUTS) for file in root.rglob(name))
    for folder in sorted({file.parent for file in files}):
        name = folder.relative_to(root).as_posix()
        try:
            record = read_record(folder)
            checked, problems = _against_summaries(record, load)
            problems = [*_against_rules(record, name), *_against_rows(record), *problems]
        except UserError as error:
            yield Finding(name, "unreadable", [str(error)])
            continue
        for model in (record.run.chapter, record.run.variant):  # either may name a committed one
            scored[model, record.run.weights] = record.id
        yield Finding(name, checked, problems)

    for file in sorted(weights.glob("*/weights.safetensors")) if weights else []:
        name = f"weights/{file.parent.name}"
        if record_id := scored.get((file.parent.name, sha256(file.read_bytes()))):
            yield Finding(name, f"the file that record {record_id} scored", [])
        else:
            yield Finding(name, "hashed", ["no published record scored this file"])


def verify_outside(root: Path = OUTSIDE) -> Iterator[Finding]:
    """A finding for each outside system."""
    for folder in sorted(root.glob("[!.]*/")):
        name = f"outside/{folder.name}"
        try:
            record = read_record(folder)
            problems = [*objections(record), *_against_rows(record)]
        except UserError as error:
            yield Finding(name, "unreadable", [str(error)])
        else:
            yield Finding(name, "from per-row scores (no summaries are published)", problems)


def _against_rules(record: Record, name: str) -> Iterator[str]:
    yield from objections(record)
    if name != (expected := published_path(record).as_posix()):
        yield f"it belongs in {expected}"
    if (record.outputs() is not None) != shows_outputs(record):
        yield f"{OUTPUTS} {'is missing' if shows_outputs(record) else 'may not be published'}"


def _against_rows(record: Record) -> Iterator[str]:
    for split, scored in record.splits.items():
        masked = "|digits:masked|" in scored.signature
        expected = signature(scored.protocol, scored.test_set, scored.references, masked=masked)
        if scored.signature != expected:
            yield f"the {split} signature does not describe its test set and protocol"
        measures = record.measures(split)
        if measures.keys() != scored.scores.keys():
            yield f"the {split} scores and the per-row scores name different metrics"
            continue
        for metric, stored in scored.scores.items():
            if len(measures[metric].rows) != scored.test_set.rows:
                yield f"{split} {metric} does not cover {scored.test_set.rows} rows"
            again = estimate(replace(measures[metric], topics=None))
            if stored.low == 0 and again.low < 0 <= again.score:  # older records cut it at zero
                again = replace(again, low=0.0)
            for part, was, now in zip(("score", "low", "high"), astuple(stored), astuple(again)):
                if not abs(was - now) <= TOLERANCE:
                    yield f"{split} {metric} {part} is {was}, but its rows give {now:.4f}"


def _against_summaries(record: Record, load: Callable[..., Split]) -> tuple[str, list[str]]:
    """Score the summaries afresh, if they and their corpus are both here."""
    outputs, scored = record.outputs(), record.splits.get("test")
    if outputs is None or scored is None or scored.protocol not in PROTOCOLS:
        return "from per-row scores (no summaries are published)", []
    corpus = scored.test_set.corpus
    if not split_file(corpus, "test"):
        return f"from per-row scores ({corpus} is not on this machine)", []
    split = load(corpus, "test")
    if split.hash != scored.test_set.hash:
        return f"from per-row scores (this machine's {corpus} has other rows)", []

    references, sources = ([row[key] for row in split.rows] for key in ("targets", "source"))
    again = measure_summaries(outputs, references, sources, scored.protocol)
    if "unsupported" in scored.scores:
        again |= word_measures(outputs, sources)
    problems = [
        f"the summaries do not give the per-row {metric} scores"
        for metric, stored in record.measures("test").items()
        if metric in again and not _same_rows(stored.rows, again[metric].rows)
    ]
    for known in paper_test_sets().values():
        if known.hash == split.hash and known.fail_filter:
            passes = (passes_filter(text, row[0]) for text, row in zip(sources, references))
            if known.fail_filter != [row for row, passed in enumerate(passes) if not passed]:
                problems.append("test_sets.toml lists other rows than fail the filter")
    return "from per-row scores and from the summaries", problems


def _same_rows(stored: np.ndarray, again: np.ndarray) -> bool:
    return stored.shape == again.shape and np.allclose(stored, again, 10 ** (1 - ROW_DIGITS), 0)
