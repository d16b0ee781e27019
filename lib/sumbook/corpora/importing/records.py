"""JSON Lines and Parquet, in which each value comes with its name."""

import gzip
import itertools
import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from sumbook.corpora.importing.columns import Wanted
from sumbook.corpora.importing.entries import Entry, Table, entry
from sumbook.corpora.unpacking import Budget, is_gzipped
from sumbook.errors import UserError
from sumbook.text.lines import read_lines

# An object becomes a tuple of pairs, so that a repeated name shows. Numbers stay as written.
DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=lambda name: None
)
ROWS_AT_ONCE = 16  # few, because a packed value may be huge


def read_json_lines(path: Path, wanted: Wanted) -> Table:
    objects = _objects(path)
    if not (first := next(objects, None)):
        raise UserError(f"{path} is empty.")
    columns = wanted.among(first[1], first[0])

    def entries() -> Iterator[Entry]:
        positions = lru_cache(64)(lambda names: columns.positions(names, place))
        for place, names, values in itertools.chain([first], objects):
            yield entry(place, columns, [values[index] for index in positions(names)])

    return Table.of(str(path), columns, entries())


def _objects(path: Path) -> Iterator[tuple[str, tuple[str, ...], list[Any]]]:
    for number, line in enumerate(read_lines(path), 1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        place = f"{path}, line {number}"
        try:
            pairs = DECODER.decode(line)
            cause = None if isinstance(pairs, tuple) else "not a JSON object"
        except (ValueError, RecursionError) as error:
            cause = f"not JSON ({getattr(error, 'msg', 'nested too deeply')})"
        if cause:
            raise UserError(
                f"{place}: {cause}. In JSON Lines, each line is one whole object, like "
                '{"text": "...", "title": "..."}, with no comma after it and no list around it.'
            )
        yield place, tuple(name for name, _ in pairs), [value for _, value in pairs]


def read_parquet(path: Path, wanted: Wanted) -> Table:
    rows = _parquet(path, wanted)
    return Table.of(str(path), next(rows), rows)


def _parquet(path: Path, wanted: Wanted) -> Iterator[Any]:
    """The columns, and then each entry."""
    import pyarrow
    import pyarrow.parquet

    budget, size, number = Budget(path), 0, 0
    try:
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as stream:
            file = pyarrow.parquet.ParquetFile(stream, pre_buffer=False)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            budget.check(sum(group.total_byte_size + group.num_rows for group in groups))
            header = file.schema_arrow.names
            yield (columns := wanted.among(header, str(path)))
            names = [header[index] for index in columns.positions(header, str(path))]
            for batch in file.iter_batches(ROWS_AT_ONCE, columns=names, use_threads=False):
                budget.check(size := size + batch.nbytes)  # a repeated value is stored only once
                for cells in zip(*(batch[name].to_pylist() for name in names)):
                    number += 1
                    yield entry(f"{path}, row {number}", columns, cells)
    except MemoryError:
        raise UserError(f"{path} has rows that are too large to unpack.") from None
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is cut off, damaged or not Parquet ({error}).") from None
