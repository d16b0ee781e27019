"""The records that a page shows: the book's, and any that `sumbook build --results` names."""

import os
from collections.abc import Iterable

from sumbook.experiments.records.record import Record, load_records, marked, own_records

Records = Iterable[Record] | None
RESULTS_VARIABLE = "SUMBOOK_BUILD_RESULTS"  # how the build tells its notebooks


def published_unless(records: Records) -> list[Record]:
    """The book's records, unless others are given. Its verdicts and sentences rest on these."""
    return load_records() if records is None else list(records)


def with_yours(records: Records) -> list[Record]:
    """The same, but a reader's records join the book's. Tables of scores show these."""
    return [*load_records(), *yours_in_build()] if records is None else list(records)


def yours_in_build() -> list[Record]:
    folder = os.environ.get(RESULTS_VARIABLE)
    return marked(own_records(folder)) if folder else []
