"""A fetch from start to end."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from tqdm import tqdm

from sumbook.corpora.fetching.download import download
from sumbook.corpora.fetching.layouts import Splits
from sumbook.corpora.fetching.row_lists import pick, read_lists
from sumbook.corpora.fetching.sources import NOT_FETCHED, SOURCES, Source
from sumbook.corpora.identity import KNOWN
from sumbook.corpora.rows import Row, file_hash, read_rows
from sumbook.corpora.saving import Saved, check_free, save, workshop
from sumbook.corpora.store import folder_of, require, split_file
from sumbook.errors import UserError, choose

Say = Callable[[str], None]


def fetch(name: str, files: Sequence[Path], replace: bool, say: Say) -> Saved:
    """Make a known corpus from `files` or, if there are none, from its download."""
    if name in NOT_FETCHED:
        raise UserError(f"{name} cannot be downloaded. {NOT_FETCHED[name]}")
    source, known = SOURCES[choose("corpus", name, SOURCES)], KNOWN[name]
    say(f"Terms of {name}: {source.terms}")
    if not replace and (folder := folder_of(name)):
        for split in known.splits:
            require(name, split, known.task)
        return Saved(name, folder, known, [f"{name} was already here."])
    check_free(name, replace)
    with workshop() as scratch:
        splits = _splits(source, files, scratch, say)
        if lists := read_lists(name):
            splits = _rebuild(name, source, splits, lists, say)
        else:
            splits = {split: _counted(rows, split) for split, rows in splits.items()}
        return save(name, known.task, splits, scratch, replace)


def _splits(source: Source, files: Sequence[Path], scratch: Path, say: Say) -> Splits:
    if files:
        published = {link.sha256 for link in source.links}
        for file in files:
            if file_hash(file) not in published and None not in published:
                say(f"{file} does not have the published checksum. Its rows decide its name.")
        return source.read(files)
    if (whole := source.subset_of) and all(split_file(whole, s) for s in KNOWN[whole].splits):
        say(f"Taking the rows from {whole}, which is already here.")
        return {s: read_rows(require(whole, s), "summaries") for s in KNOWN[whole].splits}
    downloaded = []
    for link in source.links:
        unchecked = "" if link.sha256 else " (no checksum is known, so its rows are checked)"
        say(f"Downloading {link.url}{unchecked}")
        downloaded.append(download(link, scratch))
    return source.read(downloaded)


def _rebuild(
    name: str, source: Source, splits: Splits, lists: dict[str, list[bytes]], say: Say
) -> Splits:
    """A listed row may come from any of the published splits that have lists. A split that has no
    list is taken whole."""
    searched = itertools.chain.from_iterable(splits.get(split, []) for split in lists)
    found = pick(lists, _counted(searched, "searching"), source.spellings)
    listed, total = sum(map(len, lists.values())), sum(map(len, found.values()))
    if total < listed:
        if source.subset_of and not total:
            raise UserError(f"None of the {listed:,} listed rows of {name} were found.")
        say(f"{listed - total:,} of the {listed:,} listed rows of {name} were not found.")
        if not source.subset_of:
            return source.if_rows_are_missing(splits)
    return {**splits, **found}


def _counted(rows: Iterable[Row], label: str) -> Iterable[Row]:
    yield from tqdm(rows, label, unit=" rows", delay=3, mininterval=2)
