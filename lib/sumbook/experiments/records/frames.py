"""Records as pandas tables, in the long form that seaborn plots."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pandas import DataFrame

from sumbook.experiments.records.identity import FITTED, code_version
from sumbook.experiments.records.record import Record, Run
from sumbook.experiments.replication.claims import describe

RUN = ["source", "chapter", "variant", "system", "scale", "corpus", "seed"]
SCORE = ["tested_on", "split", "metric", "score", "low", "high", "rows", "signature", "record"]
POINT = ["examples_seen", "seconds", "train_loss", "valid_loss", "record"]


def as_frame(
    sources: Mapping[str, Sequence[Record]], settings: Sequence[str], curves: bool
) -> DataFrame:
    """One row for each score of each record or, with `curves`, for each validation."""
    columns, rows = [*RUN, *(POINT if curves else SCORE)], []
    recipes = _recipes([record for records in sources.values() for record in records])
    for source, records in sources.items():
        for record in records:
            run = record.run
            system = describe(run.variant, run.overrides | run.decoding)
            named = [source, run.chapter, run.variant, system, run.scale, run.corpus, run.seed]
            about = dict(zip(RUN, named), record=record.id)
            values = {"code": code_version(run)} | recipes[record.id] | run.decoding
            for name in settings:  # a user's own setting may be called `score`
                about[f"recipe_{name}" if name in columns else name] = _cell(values.get(name))
            rows += [about | row for row in (_points(run) if curves else _scores(record))]
    return DataFrame(rows, columns=list(dict.fromkeys([*columns, *(k for r in rows for k in r)])))


def varying(records: Sequence[Record]) -> list[str]:
    """The settings in which the runs differ from each other, or from their chapter's recipe."""
    runs, recipes = [record.run for record in records], _recipes(records).values()
    changed = {name for run in runs for name in run.overrides | run.decoding}
    for name in {name for recipe in recipes for name in recipe} - set(FITTED):
        if len({repr(recipe[name]) for recipe in recipes if name in recipe}) > 1:
            changed.add(name)
    if len({code_version(run) for run in runs}) > 1:
        changed.add("code")
    return sorted(changed)


def _recipes(records: Sequence[Record]) -> dict[str, dict[str, Any]]:
    """Each record's settings, by its id. One that is newer than the record has its default there,
    if the chapter has that setting at all: Denil's classifier has no beam."""
    used = {(record.run.chapter, name) for record in records for name in record.run.recipe}
    return {
        record.id: {k: v for k, v in record.run.settings.items() if (record.run.chapter, k) in used}
        for record in records
    }


def _cell(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value  # pandas cannot group by a list


def _scores(record: Record) -> Iterator[dict[str, Any]]:
    for split, scored in record.splits.items():
        on = scored.test_set
        for metric, found in record.scores[split].items():
            score = [metric, found.score, found.low, found.high]
            yield dict(zip(SCORE, [on.corpus, split, *score, on.rows, scored.signature]))


def _points(run: Run) -> Iterator[dict[str, Any]]:
    if not run.trained:  # a later evaluation repeats its training run's curve
        for point in run.curve:
            yield {"examples_seen": point.examples, **point.model_dump(exclude={"examples"})}
