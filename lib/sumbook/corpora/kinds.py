"""A corpus's kind: from the book's list, from its manifest, or else from its rows."""

import itertools
import math
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from sumbook.corpora.identity import KNOWN, KNOWN_KINDS, Content, Manifest, content_of
from sumbook.corpora.rows import SPLITS, read_rows
from sumbook.corpora.store import SAMPLE, UNVERIFIED, file_in, folder_of, intact_file
from sumbook.text.corpus_kind import LARGE, CorpusKind, Lengths
from sumbook.text.tokenize import sentences, tokenize

SAMPLE_KIND = CorpusKind(protocol="gigaword", preprocessing="rush")
ROWS = 1000  # that are measured, evenly spaced
CHARACTERS = 10_000  # of each text: more than any recipe reads
TEXT_TOKENS = 100, 800  # the least and the most that a model is set to read
LONGEST_HEADLINE, LONGEST_SUMMARY = 50, 1000  # tokens
MASKED_NUMBER = re.compile(r"(?<!\S)#+(?:[.,]#+)*(?!\S)")


def known_as(name: str) -> str | None:
    """The book's corpus that this one is, or is an unverified copy of."""
    name = name.removesuffix(UNVERIFIED)
    return name if name in KNOWN_KINDS else None


def is_gigaword(name: str) -> bool:
    return known_as(name) in ("gigaword", "gigaword-35k")


def corpus_kind(name: str) -> CorpusKind:
    """A corpus of labels has the default kind, and so has one that is not on this machine."""
    return stated_or_measured(name).model_copy(update={"small": _training_rows(name) < LARGE})


def stated_or_measured(name: str) -> CorpusKind:
    """The kind as a manifest keeps it, which says nothing of the corpus's size."""
    if name == SAMPLE:
        return SAMPLE_KIND
    if known := known_as(name):
        return KNOWN_KINDS[known]
    if not (folder := folder_of(name)):
        return CorpusKind()
    manifest = Manifest.read(folder)
    return manifest.kind if manifest and manifest.kind else measure(folder)


def _training_rows(name: str) -> int:
    if (known := known_as(name)) in KNOWN:
        return KNOWN[known].splits.get("train", Content(0)).rows
    file = (folder := folder_of(name)) and file_in(folder, "train")
    return content_of(file).rows if file else 0


def measure(folder: Path) -> CorpusKind:
    """From the training split or, failing that, the next that there is."""
    file = next(file for split in SPLITS if (file := intact_file(folder, split)))
    return _measure(file, content_of(file))


@lru_cache
def _measure(file: Path, content: Content) -> CorpusKind:
    some = itertools.islice(read_rows(file, None), 0, None, math.ceil(content.rows / ROWS))
    pairs = [
        (row["source"][:CHARACTERS], row["targets"][0][:CHARACTERS])
        for row in some
        if "targets" in row and row["targets"][0].strip()
    ]
    return kind_of(*zip(*pairs)) if pairs else CorpusKind()


def kind_of(texts: Sequence[str], summaries: Sequence[str]) -> CorpusKind:
    divided = [
        [s for line in text.split("\n") for s in sentences(line, "plain")] for text in summaries
    ]
    tokens = [list(itertools.chain(*summary)) for summary in divided]
    # Beam search favours short summaries, so the least length is the first quartile.
    shortest, usual, longest = _percentiles(tokens, [25, 50, 99], (1, LONGEST_SUMMARY))
    (text,) = _percentiles(list(map(tokenize, texts)), [99], TEXT_TOKENS)
    several = np.mean([len(summary) > 1 for summary in divided]) > 1 / 3
    documents = several or usual > LONGEST_HEADLINE
    return CorpusKind(
        genre="documents" if documents else "headlines",
        protocol="documents" if documents else "headlines",
        preprocessing="rush" if _masks_digits([*texts, *summaries]) else "plain",
        repeats=bool(np.mean([len(set(summary)) < len(summary) for summary in tokens]) > 1 / 4),
        lengths=Lengths(text=text, shortest=shortest, usual=usual, longest=longest),
    )


def _percentiles(texts: list[list[str]], which: list[int], bounds: tuple[int, int]) -> list[int]:
    return np.percentile(list(map(len, texts)), which, method="higher").clip(*bounds).tolist()


def _masks_digits(texts: Sequence[str]) -> bool:
    """Whether numbers are written as in Gigaword, with # for each digit."""
    masked = sum(bool(MASKED_NUMBER.search(text)) for text in texts)
    return masked > 10 * sum(bool(re.search(r"\d", text)) for text in texts)
