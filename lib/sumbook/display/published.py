"""The records that a page shows."""

from collections.abc import Iterable

from sumbook.experiments.records.record import Record, load_records

Records = Iterable[Record] | None


def published_unless(records: Records) -> list[Record]:
    """The book's records, unless others are given."""
    return load_records() if records is None else list(records)
