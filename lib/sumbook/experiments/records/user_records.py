"""A researcher's own records, kept apart from the book's and shown beside them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from sumbook.errors import UserError
from sumbook.experiments.records.record import Record, load_records
from sumbook.papers.claims import describe

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = ["source", "chapter", "variant", "system", "scale", "corpus", "seed", "tested_on"]
COLUMNS += ["split", "metric", "score", "low", "high", "rows", "signature", "record"]


def own_records(folder: str | Path) -> list[Record]:
    """The records in a results folder, or in any folder of runs."""
    if not (root := Path(folder).expanduser()).is_dir():
        raise UserError(f"{folder} is not a folder. Name one that holds your records or runs.")
    if not (records := load_records(root)):
        raise UserError(f"{folder} holds no record of a finished run.")
    return list({record.id: record for record in records}.values())


def marked(records: Iterable[Record]) -> list[Record]:
    """Marked as a reader's, a rerun of one of the book's variants gets a row of its own."""
    return [record.as_yours() for record in records]


def as_frame(sources: Mapping[str, Iterable[Record]]) -> "DataFrame":
    """One row for each score of each record."""
    from pandas import DataFrame

    rows = []
    for source, records in sources.items():
        for record in records:
            run = record.run
            system = describe(run.variant, run.overrides | run.decoding)
            what = [source, run.chapter, run.variant, system, run.scale, run.corpus, run.seed]
            for split, scored in record.splits.items():
                on = scored.test_set
                for metric, found in scored.scores.items():
                    score = [metric, found.score, found.low, found.high]
                    rows.append(
                        [*what, on.corpus, split, *score, on.rows, scored.signature, record.id]
                    )
    return DataFrame(rows, columns=COLUMNS)
