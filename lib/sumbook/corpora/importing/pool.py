"""Every row that was read. The text waits on disk, and only a few numbers a row are in memory."""

import hashlib
import json
import re
import unicodedata
from array import array
from typing import IO

import numpy as np

from sumbook.corpora.importing.entries import Entry
from sumbook.corpora.rows import SPLITS
from sumbook.usertext.lines import MAX_LINE, too_long

KEYS, SIZES = ("source", "letters", "row"), ("source_words", "target_words")
FIELDS = ("offset", "split", "label", *KEYS, *SIZES)
NOT_LETTERS = re.compile(r"[\W_]+")
NO_LABEL = -1
SLACK = 32  # a stored row has its keys too


class Pool:
    def __init__(self, file: IO[bytes], seed: int):
        self.file, self.salt, self.size = file, f"{seed} ", 0
        self.numbers = array("q")

    def add(self, entry: Entry, split: str, label: int) -> None:
        line = json.dumps([entry.source, entry.targets]).encode() + b"\n"
        if len(line) + SLACK > MAX_LINE:
            raise too_long(f"{entry.place}, once written as JSON")
        words = entry.source.casefold().split()
        source = _key((self.salt + " ".join(words)).encode())
        folded = unicodedata.normalize("NFKC", entry.source).casefold()
        keys = source, _key((NOT_LETTERS.sub("", folded) or folded).encode()), _key(line)
        summary = len(entry.targets[0].split()) if entry.targets else 0
        sizes = len(words), summary
        self.numbers.extend((self.size, SPLITS.index(split), label, *keys, *sizes))
        self.size += self.file.write(line)

    def index(self) -> np.ndarray:
        """A record of `FIELDS` for each row. `source` is a seeded hash of the text, in which case
        and spacing do not count, so sorting by it is a shuffle that keeps equal texts together.
        `letters` is a hash in which punctuation does not count either, to find a text that was
        tokenized or retyped."""
        return np.frombuffer(self.numbers, [(name, np.int64) for name in FIELDS])

    def read(self, offset: int) -> tuple[str, list[str]]:
        self.file.seek(offset)
        return json.loads(self.file.readline())


def _key(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "big", signed=True)
