"""A summarizer's training split, tokenized once and kept in the cache."""

import hashlib
import itertools
import json
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from sumbook.corpora.cache import cached
from sumbook.corpora.identity import KNOWN
from sumbook.corpora.rows import Row, canonical, file_hash, read_rows
from sumbook.corpora.store import require
from sumbook.corpora.texts import Texts, TextsWriter, append, mapped
from sumbook.errors import UserError
from sumbook.nn.batch import Pair, encode
from sumbook.paths import PACKAGE
from sumbook.text.features import WordFeatures, tag_ids
from sumbook.text.reading import TextSettings, Tokens, read_source, read_target
from sumbook.text.vocabulary import Vocabulary

# An edit to any of these may change what is stored, so their text is part of an entry's key.
CODE = (
    *(f"corpora/{name}.py" for name in ("prepared", "texts", "rows")),
    "text/reading.py",
    *(f"text/{name}.py" for name in ("scripts", "tokenize", "features", "tagger")),
    "usertext/lines.py",
)
APPLIED_LATER = {"vocabulary", "target_vocabulary", "min_count"}
ROWS_AT_ONCE = 128


class Prepared:
    """Each row's source and first summary, as the settings read them."""

    name = "train"

    def __init__(self, corpus: str, folder: Path, settings: TextSettings):
        self.corpus, self.settings = corpus, settings
        self.key = folder.name  # stands for the rows, and for how they were read
        self.sources, self.targets = Texts(folder / "sources"), Texts(folder / "targets")
        self.sentence = mapped(folder / "sources.sentence", _sentence_type(settings))
        self.tags = mapped(folder / "sources.tags", np.uint8).reshape(-1, 2)  # for features
        about = json.loads((folder / "about.json").read_bytes())
        self.hash: str = about["hash"]  # that of a `Split` of the same rows
        self.containing: dict[str, int] = about["containing"]  # for features

    def __len__(self) -> int:
        return len(self.sources)

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.from_counts(
            self.sources.counts,
            self.targets.counts,
            len(self),
            size=self.settings.vocabulary,
            target_size=self.settings.target_vocabulary,
            min_count=self.settings.min_count,
        )

    def features(self, vocabulary: Vocabulary) -> WordFeatures | None:
        if not self.settings.features:
            return None
        return WordFeatures(len(self), {w: self.containing.get(w, 0) for w in vocabulary.words})


@dataclass(frozen=True)
class Pairs(Sequence[Pair]):
    """The training examples. Each is made when a batch asks for it."""

    split: Prepared
    vocabulary: Vocabulary
    features: WordFeatures | None = None
    by_summary: bool = False

    @property
    def lengths(self) -> np.ndarray:
        """What batches are sorted by. A summary's length, as a fraction, only breaks ties."""
        sources, targets = self.split.sources.lengths, self.split.targets.lengths
        return sources + targets / (targets.max() + 1.0) if self.by_summary else sources

    def __len__(self) -> int:
        return len(self.split)

    def __getitem__(self, row: Any) -> Any:
        split, span = self.split, self.split.sources.span(row)
        source = Tokens(split.sources[row], split.sentence[span].tolist(), cut=False)
        features = self.features and partial(self.features, tags=split.tags[span].tolist())
        return encode(source, split.targets[row], self.vocabulary, features)


def prepare(
    corpus: str,
    settings: TextSettings,
    limit: int | None = None,
    *,
    on_progress: Callable[[float], None] = lambda share: None,
    on_wait: Callable[[], None] = lambda: None,
) -> Prepared:
    """The first `limit` rows of a corpus's training split, from the cache if they are there."""
    file = require(corpus, "train")
    any_script = corpus not in KNOWN  # their few stray marks are read as the published runs did
    key = {
        "file": file_hash(file),
        "limit": limit,
        "any_script": any_script,
        "settings": settings.model_dump(include=set(TextSettings.model_fields) - APPLIED_LATER),
        "code": [file_hash(PACKAGE / name) for name in CODE],
        "tagger": settings.features and version("textblob"),
        "platform": [unicodedata.unidata_version, sys.byteorder],
    }

    def build(folder: Path) -> None:
        _write(folder, read_rows(file, "summaries", limit, on_progress), settings, any_script)
        if file_hash(file) != key["file"]:
            raise UserError(f"{file} changed while it was being read. Try again.")

    return Prepared(corpus, cached(key, build, on_wait), settings)


def _write(folder: Path, rows: Iterator[Row], settings: TextSettings, any_script: bool) -> None:
    sources, targets = TextsWriter(folder / "sources"), TextsWriter(folder / "targets")
    digest, containing = hashlib.sha256(), Counter[str]()
    (folder / "sources.tags").touch()
    while some := list(itertools.islice(rows, ROWS_AT_ONCE)):
        digest.update(b"".join(map(canonical, some)))
        words, sentence, _ = zip(
            *(read_source(row["source"], settings, any_script) for row in some)
        )
        sources.add(words)
        targets.add([read_target(row["targets"][0], settings, any_script) for row in some])
        append(folder / "sources.sentence", sentence, _sentence_type(settings))
        if settings.features:
            tags = (both for source in words for both in tag_ids(source))
            append(folder / "sources.tags", tags, np.uint8)
            containing.update(word for source in words for word in set(source))
    sources.finish()
    targets.finish()
    about = {"hash": digest.hexdigest(), "containing": containing}
    (folder / "about.json").write_text(json.dumps(about), "utf-8")


def _sentence_type(settings: TextSettings) -> np.dtype:
    """A source has no more sentences than words, so one byte is usually enough."""
    return np.min_scalar_type(min(settings.max_source_words, 2**31))
