"""JSON, JSON Lines and Parquet, in which each value comes with its name."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sumbook.corpora.importing.columns import SOURCES, SPLIT, Wanted, plain
from sumbook.corpora.importing.entries import Cells, InputTable
from sumbook.corpora.importing.split_names import hinted_at, split_called
from sumbook.corpora.unpacking import DAMAGE, Budget, is_gzipped
from sumbook.errors import UserError
from sumbook.usertext.lines import read_lines

# An object becomes a tuple of pairs, so that a repeated name shows. Numbers stay as written.
DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=lambda name: None
)
ROW = '{"text": "...", "title": "..."}'
ROWS_AT_ONCE = 16  # few, because a packed value may be huge
MAX_JSON = 2**28  # characters in a file that is one JSON value, and so is read whole
TWO_OBJECTS = re.compile(r"\{.*\}\n+\{")  # as JSON Lines starts
NO_SPLITS = re.compile("binary|list<|map<|time(stamp|32|64)|duration")  # Parquet types

Objects = Iterator[tuple[str, tuple[tuple[str, Any], ...]]]  # each one's place, and its members


def read_json(path: Path, wanted: Wanted) -> InputTable:
    whole = _whole(path)
    objects = _lines(path) if whole is None else _rows_in(whole, path, wanted)
    rows = ((at, tuple(n for n, _ in pairs), [v for _, v in pairs]) for at, pairs in objects)
    return InputTable.of(str(path), rows, wanted)


def is_metadata(path: Path, wanted: Wanted) -> bool:
    """Whether it is one small JSON object with no texts in it, as dataset_info.json is."""
    if path.stat().st_size > 2**20 or not isinstance(whole := _whole(path), tuple):
        return False
    if any(split_called(name) and isinstance(ids, list) for name, ids in whole):
        return False  # it says which rows are held out
    rows = [whole, *(array[0] for array in _arrays(whole).values())]
    texts = {plain(wanted.source)} if wanted.source else set(SOURCES)
    return not any(plain(name) in texts and len(row) > 1 for row in rows for name, _ in row)


def _whole(path: Path) -> Any:
    """The one JSON value that a file holds, or None for JSON Lines."""
    opener: Any = gzip.open if is_gzipped(path) else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(2**20)
            is_json = ".json" in map(str.lower, path.suffixes) and not TWO_OBJECTS.match(text)
            if not (is_json or text.lstrip().startswith("[")):
                return None
            text += file.read(MAX_JSON)
        return DECODER.decode(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" or not text.strip():
            return None
        if len(text) > MAX_JSON:
            raise UserError(
                f"{path} is longer than the limit of {MAX_JSON:,} characters for one JSON value. "
                "Save it as JSON Lines, with an object on each line."
            ) from None
        raise UserError(f"{path}, line {error.lineno}: not JSON ({error.msg}).") from None
    except (*DAMAGE, EOFError, UnicodeDecodeError, RecursionError):  # a later step names the cause
        return None


def _arrays(whole: tuple[tuple[str, Any], ...]) -> dict[str, Any]:
    return {n: v for n, v in whole if v and isinstance(v, list) and isinstance(v[0], tuple)}


def _rows_in(whole: Any, path: Path, wanted: Wanted) -> Objects:
    """An array of rows, or an object that holds such arrays: one, or one for each split."""
    arrays = {"": whole}
    if isinstance(whole, tuple):
        if found := wanted.choices([name for name, _ in whole]):
            cells = [cell for name, cell in whole if plain(name) in found[0]]
            if all(isinstance(cell, list | tuple) for cell in cells):
                raise UserError(
                    f"{path} is one object, which may be one row or a table of columns. Save an "
                    'array with an object for each row, as pandas does with orient="records".'
                )
        arrays = ({} if found else _arrays(whole)) or {"": [whole]}
    for name, array in arrays.items():
        split = ((SPLIT, name),) if len(arrays) > 1 or hinted_at(name) else ()
        for number, pairs in enumerate(array if isinstance(array, list) else [array], 1):
            place = f"{path}, {name} row {number}" if name else f"{path}, row {number}"
            if not isinstance(pairs, tuple):
                raise UserError(f"{place}: not a JSON object, like {ROW}.")
            yield place, pairs + split


def _lines(path: Path) -> Objects:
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
                f"{ROW}, with no comma after it."
            )
        yield place, pairs


def read_parquet(path: Path, wanted: Wanted) -> InputTable:
    return InputTable.of(str(path), _parquet(path, wanted), wanted)


def _parquet(path: Path, wanted: Wanted) -> Iterator[Cells]:
    import pyarrow
    import pyarrow.parquet

    budget, size, number = Budget(path), 0, 0
    try:
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as stream:
            file = pyarrow.parquet.ParquetFile(stream, pre_buffer=False)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            budget.check(sum(group.total_byte_size + group.num_rows for group in groups))
            columns = wanted.among(file.schema_arrow.names, str(path))
            names = [  # the others are read only to see whether they name splits
                field.name
                for field in file.schema_arrow
                if plain(field.name) in columns or not NO_SPLITS.search(str(field.type))
            ]
            for batch in file.iter_batches(ROWS_AT_ONCE, columns=names, use_threads=False):
                budget.check(size := size + batch.nbytes)  # a repeated value is stored only once
                for cells in zip(*(column.to_pylist() for column in batch.columns)):
                    number += 1
                    yield f"{path}, row {number}", tuple(batch.schema.names), cells
    except MemoryError:
        raise UserError(f"{path} has rows that are too large to unpack.") from None
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is cut off, damaged or not Parquet ({error}).") from None
