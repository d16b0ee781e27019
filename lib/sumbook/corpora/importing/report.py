"""An import, in words."""

from collections.abc import Iterator

import numpy as np

from sumbook.corpora.importing.corpus import Report
from sumbook.text.corpus_kind import CorpusKind


def describe(report: Report, seed: int) -> Iterator[str]:
    yield from (f"Read {line}" for line in report.read)
    kept = sum(map(len, report.splits.values()))
    yield f"Rows kept: {kept:,}. Dropped: {report.dropped.total():,}."
    for reason, count in report.dropped.items():
        where = f" (the first: {report.first[reason]})" if reason in report.first else ""
        yield f"  {count:,} {reason}{where}"
    for name, value in (("Positive", 1), ("Negative", 0)):
        if labels := sorted(label for label, meant in report.labels.items() if meant == value):
            yield f"{name}: {', '.join(labels)}"
    if report.made:
        yield f"Held out of the training rows with seed {seed}: {' and '.join(report.made)}."
    if (test := report.splits.get("test")) is not None:
        empty = int(((test["source_words"] == 0) | (test["target_words"] == 0)).sum())
        if empty:
            yield f"Test rows that lack a text or a summary, and are kept: {empty:,}."

    last = "positive" if report.labels else "summary words"
    yield f"\n{'':5}{'rows':>11}{'text words':>22}{last:>22}"
    for split, rows in report.splits.items():
        other = f"{rows['label'].mean():.0%}" if report.labels else _lengths(rows["target_words"])
        yield f"{split:5}{len(rows):11,}{_lengths(rows['source_words']):>22}{other:>22}"
    yield "Lengths are the median, then the range.\n"


def describe_kind(kind: CorpusKind) -> Iterator[str]:
    """Each choice, beside the flag that changes it."""
    digits = "masks digits" if kind.preprocessing == "rush" else "keeps digits"
    lines = {
        f"--genre {kind.genre}": "chooses the recipes",
        f"--protocol {kind.protocol}": "scores the summaries",
        f"--preprocessing {kind.preprocessing}": digits,
    }
    if n := kind.lengths:
        fixed = f"; {n.usual} if its length is fixed" if kind.genre == "headlines" else ""
        lines[f"--text-length {n.text}"] = "tokens that a model reads, if its scale allows"
        lines[f"--summary-length {n.shortest} {n.longest}"] = f"tokens that a model writes{fixed}"
    yield "Its kind (to choose otherwise, import it again with that flag and --replace):"
    yield from (f"  {flag:26}{meaning}" for flag, meaning in lines.items())


def _lengths(words: np.ndarray) -> str:
    return f"{np.median(words):,.0f} ({words.min():,} to {words.max():,})"
