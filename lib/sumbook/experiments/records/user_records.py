"""A researcher's own records, kept apart from the book's and shown beside them."""

import sys
from collections.abc import Iterable
from pathlib import Path

from sumbook.errors import UserError
from sumbook.experiments.records.record import RECORD, Record, load_records


def own_records(folder: str | Path) -> list[Record]:
    """The records in a results folder, or in any folder of runs."""
    if not (root := Path(folder).expanduser()).is_dir():
        raise UserError(f"{folder} is not a folder. Name one that holds your records or runs.")
    if not (records := load_records(root)):
        raise UserError(f"{folder} holds no record of a finished run.")
    for model in sorted(root.rglob("model/")):
        if not (model.parent / RECORD).exists():
            print(f"Left out {model.parent}: that run has not finished.", file=sys.stderr)
    return list({record.id: record for record in records}.values())


def marked(records: Iterable[Record]) -> list[Record]:
    """Marked as a reader's, a rerun of one of the book's variants gets a row of its own."""
    return [record.as_yours() for record in records]
