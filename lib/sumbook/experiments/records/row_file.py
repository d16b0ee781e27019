"""The JSON in which a record keeps each measure's value on each row.

{split: {metric: {"kind": ..., "columns": [[one number a row], ...]}}}
"""

import json
from collections.abc import Iterable, Mapping

import numpy as np

from sumbook.scoring.statistics import Measure

ROW_DIGITS = 6  # significant digits kept of each value that is not a whole number


def encode_rows(splits: Mapping[str, Mapping[str, Measure]]) -> bytes:
    written = {
        split: _object({name: _measure(measure) for name, measure in measures.items()})
        for split, measures in splits.items()
    }
    return _object(written).encode()


def decode_rows(content: bytes) -> dict[str, dict[str, Measure]]:
    return {
        split: {
            name: Measure(stored["kind"], np.array(stored["columns"], dtype=float).T)
            for name, stored in measures.items()
        }
        for split, measures in json.loads(content).items()
    }


def _measure(measure: Measure) -> str:
    columns = _array(map(_column, measure.rows.T.astype(float)))
    return _object({"kind": json.dumps(measure.kind), "columns": columns})


def _column(values: Iterable[float]) -> str:
    """Each number and its comma are spaced out to 2, 4, 8 or 16 bytes. xz codes the distance back
    to a repeated number more cheaply then, and the file is a tenth smaller."""
    numbers = [json.dumps(_rounded(value)) for value in values]
    width = 2 ** max(map(len, numbers)).bit_length() - 1
    return _array(number.rjust(width) for number in numbers)


def _rounded(value: float) -> float:
    return int(value) if value.is_integer() else float(f"{value:.{ROW_DIGITS}g}")


def _array(items: Iterable[str]) -> str:
    return "[" + ",".join(items) + "]"


def _object(members: Mapping[str, str]) -> str:
    return "{" + ",".join(f"{json.dumps(name)}:{text}" for name, text in members.items()) + "}"
