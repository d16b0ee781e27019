"""Many tokenized texts on disk, as integers that lie end to end."""

import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike


def append(path: Path, rows: Iterable[Iterable[int]], dtype: DTypeLike) -> None:
    with path.open("ab") as file:
        file.write(np.fromiter(itertools.chain.from_iterable(rows), dtype).data)


def mapped(path: Path, dtype: DTypeLike) -> np.ndarray:
    """A file as a read-only array. Only the parts that are used come into memory."""
    if not path.stat().st_size:  # an empty file cannot be mapped
        return np.empty(0, dtype)
    return np.asarray(np.memmap(path, dtype, "r"))  # a plain array is quicker to slice


class TextsWriter:
    """Numbers each word as it first appears. No word is left out, so the files serve a vocabulary
    of any size."""

    def __init__(self, stem: Path):
        self.stem = stem
        self.numbers: dict[str, int] = defaultdict(itertools.count().__next__)

    def add(self, texts: Sequence[Sequence[str]]) -> None:
        words = itertools.chain.from_iterable(texts)
        append(self.stem.with_suffix(".tokens"), [map(self.numbers.__getitem__, words)], np.int32)
        append(self.stem.with_suffix(".lengths"), [map(len, texts)], np.int32)

    def finish(self) -> None:
        counts = np.zeros(len(self.numbers), dtype=np.int64)
        with self.stem.with_suffix(".tokens").open("rb") as file:
            while len(block := np.fromfile(file, np.int32, 2**22)):
                counts += np.bincount(block, minlength=len(counts))
        table = dict(zip(self.numbers, counts.tolist()))
        self.stem.with_suffix(".json").write_text(json.dumps(table), "utf-8")


class Texts(Sequence[list[str]]):
    """What a `TextsWriter` wrote."""

    def __init__(self, stem: Path):
        self.counts: Counter[str] = Counter(json.loads(stem.with_suffix(".json").read_bytes()))
        self.words = np.array(list(self.counts), dtype=object)
        self.tokens = mapped(stem.with_suffix(".tokens"), np.int32)
        self.lengths = mapped(stem.with_suffix(".lengths"), np.int32)
        self.ends = self.lengths.cumsum(dtype=np.int64)

    def __len__(self) -> int:
        return len(self.lengths)

    def span(self, row: int) -> slice:
        """Where a text lies among all the tokens."""
        end = self.ends.item(row)
        return slice(end - self.lengths.item(row), end)

    def __getitem__(self, row: Any) -> Any:
        return self.words.take(self.tokens[self.span(row)]).tolist()
