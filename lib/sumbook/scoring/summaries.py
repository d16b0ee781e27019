"""Scoring a system's summaries on a whole test set."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import asdict, dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from sumbook.corpora.kinds import corpus_kind
from sumbook.corpora.store import Split
from sumbook.errors import UserError
from sumbook.scoring.bleu import BLEU_SETTINGS, bleu_counts
from sumbook.scoring.effects import Seeds, difference, score_of
from sumbook.scoring.lead import trigram_origins
from sumbook.scoring.marks import joined, unmarked
from sumbook.scoring.protocols import DEFAULT_PROTOCOL, Protocol, ignored_letters, protocol_named
from sumbook.scoring.rouge import ngrams, rouge_l, rouge_n
from sumbook.scoring.signature import TestSet, signature
from sumbook.scoring.spelling import UNKNOWN, Spelling, digits_disagree, mask, usual_unknown
from sumbook.scoring.statistics import Interval, Measure, MeasureKind
from sumbook.scoring.words import INVISIBLE, normal_form, spaced, words

UNKNOWN_WORDS = frozenset({"unk", "<unk>", "[unk]"})
# ROUGE-L takes time in the product of two texts' lengths, and of their numbers of sentences.
MAX_CHARACTERS = 20_000
MAX_SENTENCES = 1_000
KINDS: dict[str, MeasureKind] = {
    "bleu": "bleu",
    "copy_rate": "ratio",
    "new_trigram_rate": "ratio",
    "lead_trigram_rate": "ratio",
    "repetition_rate": "ratio",
    "length": "average",
    "unknown_rate": "ratio",
}


@dataclass(frozen=True)
class Rows:
    """The rows on which systems are scored, and the rules. Every comparison goes through this."""

    whole: TestSet
    all_references: Sequence[Sequence[str]]
    all_sources: Sequence[str] | None
    protocol: str
    respell: bool = False  # whether a protocol of the papers too brings all to one spelling
    kept: Sequence[int] | None = None  # the places of a subset's rows

    @classmethod
    def of(cls, split: Split, protocol: str | None = None) -> "Rows":
        """A `protocol` that is named takes the text as it is spelled."""
        references, sources = ([row[key] for row in split.rows] for key in ("targets", "source"))
        references, usual = _in_words(references), corpus_kind(split.corpus).protocol
        return cls(TestSet.of(split), references, sources, protocol or usual, protocol is None)

    @classmethod
    def of_references(
        cls, references: Sequence[Sequence[str]], protocol: str, sources: Sequence[str] | None
    ) -> "Rows":
        references = _in_words(references)
        return cls(TestSet.of_references(references), references, sources, protocol)

    def only(self, places: Sequence[int]) -> "Rows":
        return replace(self, kept=places) if len(places) < self.whole.rows else self

    @property
    def test_set(self) -> TestSet:
        return self.whole if self.kept is None else self.whole.subset(self.kept)

    @property
    def references(self) -> list[list[str]]:
        return self._taken(self.all_references)

    def spelling(self, systems: Sequence[Sequence[str]]) -> Spelling:
        """If the references or any system mask digits, all are masked."""
        rules, references = protocol_named(self.protocol), list(chain(*self.all_references))
        systems = list(map(joined, systems))
        if rules.tokens == "unicode":  # whose words have one spelling of the unknown already
            return Spelling(digits_disagree(*systems, references))
        # Respelling would move a byte limit, and DUC's published scores miss every masked digit.
        if not self.respell or rules.byte_limit:
            return Spelling()
        unknown = usual_unknown(references)
        written = {word.lower() for text in chain(*systems) for word in UNKNOWN.findall(text)}
        differs = unknown and written - {unknown.lower()}
        return Spelling(digits_disagree(*systems, references), unknown if differs else None)

    def measures(self, summaries: Sequence[str], spelling: Spelling) -> dict[str, Measure]:
        sources = None if self.all_sources is None else self._taken(self.all_sources)
        rules, topics = protocol_named(self.protocol), self.whole.topics
        found = _measures(spelling.of(summaries), self.references, sources, rules, spelling.masked)
        if topics is not None:
            topics = np.array(self._taken(list(topics)))
        return {name: replace(measure, topics=topics) for name, measure in found.items()}

    def signature(self, spelling: Spelling | None = None, metric: str = "") -> str:
        most, spelling = max(map(len, self.references)), spelling or Spelling()
        fields = {"masked": spelling.masked, "respelled": bool(spelling.unknown)}
        return signature(self.protocol, self.test_set, most, metric, **fields)

    def _taken(self, values: Sequence[Any]) -> list[Any]:
        return list(values) if self.kept is None else [values[place] for place in self.kept]


def score(
    summaries: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    sources: Sequence[str] | None = None,
    protocol: str = DEFAULT_PROTOCOL,
    against: Sequence[str] | None = None,
) -> dict[str, Any]:
    """Score summaries in any language. The result is what `sumbook score --json` prints.

    :param summaries: one string for each row.
    :param references: one list of strings for each row, even if it holds a single reference.
    :param sources: the texts that were summarized. They add the copy rate and, for documents, the
        shares of trigrams that are new and that come from the first three sentences.
    :param protocol: "headlines", or "documents" for ROUGE-L over sentences. "gigaword", "duc" and
        "cnndm" score English as the papers do.
    :param against: another system's summaries of the same rows. They add its scores under
        "against", and ours less theirs, with p-values, under "difference".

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
    if against is not None:
        _check_count(against, rows, "summaries to compare against")
    result = report(Rows.of_references(rows, protocol, sources), summaries, against)
    if warning := ignored_letters(rows, protocol):
        warnings.warn(warning, stacklevel=2)
    return result


def report(
    rows: Rows, summaries: Sequence[str], against: Sequence[str] | None = None
) -> dict[str, Any]:
    """What `score` returns."""
    systems = [summaries] if against is None else [summaries, against]
    spelling = rows.spelling(systems)
    ours, *others = (
        {name: Seeds([measure]) for name, measure in rows.measures(system, spelling).items()}
        for system in systems
    )
    result: dict[str, Any] = {name: _rounded(score_of(ours[name])) for name in ours}
    for name in ours:
        if name.endswith("_recall"):
            result[name]["signature"] = rows.signature(spelling, name)
    result["bleu"]["settings"] = BLEU_SETTINGS[protocol_named(rows.protocol).tokens]
    for theirs in others:
        result["against"] = {name: _rounded(score_of(theirs[name])) for name in ours}
        result["difference"] = {n: _rounded(difference(ours[n], theirs[n])) for n in ours}
    if rows.kept is not None:
        result["subset_of"] = rows.whole.rows
    return result | {"rows": rows.test_set.rows, "signature": rows.signature(spelling)}


def measure_summaries(
    summaries: Sequence[str],
    references: Sequence[Sequence[str]],
    sources: Sequence[str] | None,
    protocol: str,
) -> dict[str, Measure]:
    """Every measure's evidence, row by row. Text past the protocol's limit counts in none."""
    masked = scored_masked(summaries, references, protocol)
    rules = protocol_named(protocol)
    return _measures(summaries, _without_blanks(references), sources, rules, masked)


def scored_masked(
    summaries: Sequence[str], references: Sequence[Sequence[str]], protocol: str
) -> bool:
    """Whether `measure_summaries` masks the digits of one side, because the other has done so."""
    unicode = protocol_named(protocol).tokens == "unicode"
    return unicode and digits_disagree(summaries, list(chain(*references)))


def _measures(
    summaries: Sequence[str],
    references: Sequence[Sequence[str]],
    sources: Sequence[str] | None,
    rules: Protocol,
    masked: bool,
) -> dict[str, Measure]:
    _check_count(summaries, references, "summaries")
    if sources is not None:
        _check_count(sources, references, "sources")
    if not references:
        raise UserError("There are no rows to score.")

    spell = mask if masked else str
    columns: dict[str, list[Any]] = defaultdict(list)
    for index, (summary, row) in enumerate(zip(summaries, references)):
        summary, *row = (spell(rules.cut(text)) for text in [summary, *row])
        _check_size(summary, rules, f"Row {index + 1:,} has a summary")
        for reference in row:
            _check_size(reference, rules, f"Row {index + 1:,} has a reference")
        source = None if sources is None else spell(sources[index])
        found = _rouge(summary, row, rules) | _counts(summary, row, source, rules)
        for name, value in found.items():
            columns[name].append(value)
    return {name: _measure(KINDS.get(name, "mean"), rows) for name, rows in columns.items()}


def _rouge(summary: str, references: Sequence[str], rules: Protocol) -> dict[str, Any]:
    overlaps = {
        "rouge1": rouge_n(summary, references, rules, 1),
        "rouge2": rouge_n(summary, references, rules, 2),
        "rougeL": rouge_l(summary, references, rules),
    }
    statistics = {"": rules.statistic} | ({"_recall": "recall"} if rules.also_recall else {})
    return {
        name + suffix: getattr(overlap, statistic)
        for suffix, statistic in statistics.items()
        for name, overlap in overlaps.items()
    }


def _counts(
    summary: str, references: Sequence[str], source: str | None, rules: Protocol
) -> dict[str, Any]:
    """One row's counts for each of KINDS."""
    unicode = rules.tokens == "unicode"
    written = (spaced(summary) if unicode else summary.lower()).split()
    counts: dict[str, Any] = {"bleu": bleu_counts(summary, references, rules.tokens)}
    if source is not None and unicode:
        counts["copy_rate"] = _among(words(summary, "unicode"), set(words(source, "unicode")))
    elif source is not None:
        counts["copy_rate"] = _among(written, set(source.lower().split()))
    if source is not None and rules.by_sentence:
        counts |= trigram_origins(rules.parts(summary), source)
    # Prose repeats single words as a matter of course. Headlines do not.
    grams = ngrams(written, 3 if rules.by_sentence else 1)
    return counts | {
        "repetition_rate": (grams.total() - len(grams), grams.total()),
        "length": [len(written)],
        "unknown_rate": _among(written, UNKNOWN_WORDS),
    }


def rouge1(summary: str, references: Sequence[str], protocol: str) -> float:
    """One row's ROUGE-1, from 0 to 1. It is quick enough for tuning loops."""
    rules = protocol_named(protocol)
    if isinstance(references, str):
        raise UserError("references must be a list of strings, even if it holds only one.")
    return getattr(rouge_n(summary, references, rules, 1), rules.statistic)


def _among(written: Sequence[str], known: Set[str]) -> tuple[int, int]:
    return sum(word in known for word in written), len(written)


def _measure(kind: MeasureKind, rows: Sequence[Any]) -> Measure:
    values = np.array(rows)
    compact = np.float32 if kind == "mean" else np.min_scalar_type(values.max())
    return Measure(kind, values.astype(compact))


def _rounded(figure: Interval) -> dict[str, float]:
    return {k: float(f"{v:.4g}") if k == "p" else round(v, 4) for k, v in asdict(figure).items()}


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


def _in_words(references: Sequence[Sequence[str]]) -> list[list[str]]:
    whole = iter(joined(list(chain(*references))))
    return _without_blanks([[next(whole) for _ in row] for row in references])


def _without_blanks(references: Sequence[Sequence[str]]) -> list[list[str]]:
    """A blank is no reference: it is how a file says that a row has fewer than the others."""
    rows = [
        [text for text in row if INVISIBLE.sub("", unmarked(text)).strip()] for row in references
    ]
    if [] in rows:
        raise UserError(
            f"Row {rows.index([]) + 1:,} has no reference, or only blank ones, so it cannot be "
            "scored. Give it one, or remove the row and its summary."
        )
    return rows


def _check_size(text: str, rules: Protocol, which: str) -> None:
    size = len(text)
    if size <= MAX_CHARACTERS and rules.tokens == "unicode":
        size = len(normal_form(text))  # in which one character may become 18
    if size > MAX_CHARACTERS:
        raise UserError(f"{which} of {size:,} characters. The limit is {MAX_CHARACTERS:,}.")
    if (count := len(rules.parts(text))) > MAX_SENTENCES:
        raise UserError(f"{which} of {count:,} sentences. The limit is {MAX_SENTENCES:,}.")
