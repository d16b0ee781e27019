"""Scoring a system's summaries on a whole test set."""

import warnings
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import asdict
from typing import Any

import numpy as np

from sumbook.errors import UserError
from sumbook.scoring.bleu import BLEU_SETTINGS, bleu_counts
from sumbook.scoring.pitfalls import pitfalls
from sumbook.scoring.protocols import PROTOCOLS, protocol_for, protocol_named
from sumbook.scoring.rouge import ngrams, rouge_l, rouge_n
from sumbook.scoring.signature import TestSet, signature
from sumbook.scoring.statistics import Difference, Interval, Kind, Measure, compare, estimate

__all__ = ["PROTOCOLS", "measure_summaries", "protocol_for", "report", "rouge1", "score"]

UNKNOWN_WORDS = frozenset({"unk", "<unk>", "[unk]"})
MAX_CHARACTERS = 20_000  # ROUGE-L takes time and memory in the product of two lengths


def score(
    summaries: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    sources: Sequence[str] | None = None,
    protocol: str = "gigaword",
    against: Sequence[str] | None = None,
) -> dict[str, Any]:
    """Score summaries as the papers do. The result is what `sumbook score --json` prints.

    :param summaries: one string for each row.
    :param references: one list of strings for each row, even if it holds a single reference.
    :param sources: the texts that were summarized. They add the copy rate.
    :param protocol: "gigaword", "duc" or "cnndm".
    :param against: another system's summaries of the same rows. They add its scores under
        "against", and ours less theirs, with p-values, under "difference".

    Input that would be misread, such as sentences left unsplit under "cnndm", gives a warning.

    >>> score(["police arrest two"], [["two arrested by police"]])["rouge1"]["score"]
    85.7143
    """
    rows = [
        _texts(row, f"references[{number}]", 'as in [["first row"], ["second row"]]')
        for number, row in enumerate(_listed(references, "references", "with a list for each row"))
    ]
    summaries = _texts(summaries, "summaries")
    sources = None if sources is None else _texts(sources, "sources")
    against = None if against is None else _texts(against, "against")
    result = report(summaries, rows, sources, protocol, TestSet.of_references(rows), against)
    for notice in pitfalls({"summaries": summaries, "against": against or []}, rows, protocol):
        warnings.warn(notice, stacklevel=2)
    return result


def report(
    summaries: Sequence[str],
    references: Sequence[Sequence[str]],
    sources: Sequence[str] | None,
    protocol: str,
    test_set: TestSet,
    against: Sequence[str] | None = None,
) -> dict[str, Any]:
    """`score`, for a test set that has a name."""
    if against is not None:
        _check_count(against, references, "summaries to compare against")
    ours = measure_summaries(summaries, references, sources, protocol)
    most = max(map(len, references))
    result: dict[str, Any] = {name: _rounded(estimate([ours[name]])) for name in ours}
    for name in ours:
        if name.endswith("_recall"):
            result[name]["signature"] = signature(protocol, test_set, most, name)
    result["bleu"]["settings"] = BLEU_SETTINGS
    if against is not None:
        theirs = measure_summaries(against, references, sources, protocol)
        result["against"] = {name: _rounded(estimate([theirs[name]])) for name in ours}
        result["difference"] = {
            name: _rounded(compare([ours[name]], [theirs[name]])) for name in ours
        }
    return result | {"rows": len(references), "signature": signature(protocol, test_set, most)}


def measure_summaries(
    summaries: Sequence[str],
    references: Sequence[Sequence[str]],
    sources: Sequence[str] | None,
    protocol: str,
) -> dict[str, Measure]:
    """Every measure's evidence, row by row. Text past the protocol's limit counts in none."""
    rules = protocol_named(protocol)
    _check_count(summaries, references, "summaries")
    if sources is not None:
        _check_count(sources, references, "sources")
    summaries = [rules.cut(summary) for summary in summaries]
    references = [[rules.cut(reference) for reference in row] for row in references]
    _check_rows(summaries, references)

    overlaps = [
        (rouge_n(*row, rules, 1), rouge_n(*row, rules, 2), rouge_l(*row, rules))
        for row in zip(summaries, references)
    ]
    statistics = {"": rules.statistic} | ({"_recall": "recall"} if rules.also_recall else {})
    measures = {
        name + suffix: Measure("mean", np.array([getattr(o, statistic) for o in rows], np.float32))
        for suffix, statistic in statistics.items()
        for name, rows in zip(("rouge1", "rouge2", "rougeL"), zip(*overlaps))
    }
    measures["bleu"] = _counts("bleu", bleu_counts(summaries, references))

    words = [summary.lower().split() for summary in summaries]
    if sources is not None:
        copied = (_among(row, set(source.lower().split())) for row, source in zip(words, sources))
        measures["copy_rate"] = _counts("ratio", copied)
    # Prose repeats single words as a matter of course. Headlines do not.
    grams = (ngrams(row, 3 if rules.by_sentence else 1) for row in words)
    return measures | {
        "repetition_rate": _counts("ratio", ((g.total() - len(g), g.total()) for g in grams)),
        "length": _counts("average", ([len(row)] for row in words)),
        "unknown_rate": _counts("ratio", (_among(row, UNKNOWN_WORDS) for row in words)),
    }


def rouge1(summary: str, references: Sequence[str], protocol: str) -> float:
    """One row's ROUGE-1, from 0 to 1. It is quick enough for tuning loops."""
    rules = protocol_named(protocol)
    if isinstance(references, str):
        raise UserError("references must be a list of strings, even if it holds only one.")
    return getattr(rouge_n(summary, references, rules, 1), rules.statistic)


def _among(words: Sequence[str], known: Set[str]) -> tuple[int, int]:
    return sum(word in known for word in words), len(words)


def _counts(kind: Kind, rows: Iterable[Sequence[int]]) -> Measure:
    counts = np.array(list(rows))
    return Measure(kind, counts.astype(np.min_scalar_type(counts.max())))


def _rounded(figure: Interval | Difference) -> dict[str, float]:
    return {name: round(value, 4) for name, value in asdict(figure).items()}


def _listed(items: Any, name: str, form: str) -> list[Any]:
    if isinstance(items, str | bytes | Mapping | Set) or not isinstance(items, Iterable):
        raise UserError(f"{name} must be a list, {form}. Got {type(items).__name__}.")
    return list(items)


def _texts(items: Any, name: str, form: str = "with a string for each row") -> list[str]:
    texts = _listed(items, name, form)
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise UserError(f"{name}[{number}] must be a string. Got {type(text).__name__}.")
    return texts


def _check_count(texts: Sequence[str], references: Sequence[Sequence[str]], name: str) -> None:
    if len(texts) != len(references):
        raise UserError(
            f"The {name} number {len(texts):,} and the rows of references {len(references):,}. "
            "Each row needs one of the former and its own list of references."
        )


def _check_rows(summaries: Sequence[str], references: Sequence[Sequence[str]]) -> None:
    if not references:
        raise UserError("There are no rows to score.")
    for number, (summary, row) in enumerate(zip(summaries, references), 1):
        if not row:
            raise UserError(f"Row {number:,} has no reference.")
        if (longest := max(map(len, [summary, *row]))) > MAX_CHARACTERS:
            which = "summary" if longest == len(summary) else "reference"
            raise UserError(
                f"Row {number:,} has a {which} of {longest:,} characters. "
                f"The limit is {MAX_CHARACTERS:,}."
            )
