"""Picking the book's rows out of a download, by lists of their hashes.

`lists/CORPUS.SPLIT.bin` holds the `key` of each row, in order and end to end. It holds no text.
To write a corpus's lists: `python -m sumbook.corpora.fetching.row_lists CORPUS SPLIT...`
"""

import hashlib
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from sumbook.corpora.identity import KNOWN
from sumbook.corpora.rows import SPLITS, Row
from sumbook.corpora.store import load_split

LISTS = Path(__file__).parent / "lists"
KEY_BYTES = 6  # all of Gigaword has one chance in 2,000 of a false match, which the hash would show


def key(row: Row) -> bytes:
    texts = [row["text"], str(row["label"])] if "text" in row else [row["source"], *row["targets"]]
    return hashlib.sha256("\0".join(texts).encode()).digest()[:KEY_BYTES]


def write_list(corpus: str, split: str, rows: Iterable[Row]) -> None:
    (LISTS / f"{corpus}.{split}.bin").write_bytes(b"".join(map(key, rows)))


def read_lists(corpus: str) -> dict[str, list[bytes]]:
    files = {split: LISTS / f"{corpus}.{split}.bin" for split in SPLITS}
    stored = {split: file.read_bytes() for split, file in files.items() if file.is_file()}
    return {
        split: [data[start : start + KEY_BYTES] for start in range(0, len(data), KEY_BYTES)]
        for split, data in stored.items()
    }


def pick(
    lists: dict[str, list[bytes]], rows: Iterable[Row], spellings: Callable[[Row], Iterable[Row]]
) -> dict[str, list[Row]]:
    """The listed rows that are among `rows`, in the order of the lists."""
    wanted, found = {listed for keys in lists.values() for listed in keys}, {}
    for row in rows:
        for spelling in spellings(row):
            if (hashed := key(spelling)) in wanted:
                found[hashed] = spelling
    return {split: [found[k] for k in keys if k in found] for split, keys in lists.items()}


if __name__ == "__main__":
    name, *splits = sys.argv[1:]
    for split in splits:
        write_list(name, split, load_split(name, split, KNOWN[name].task).rows)
