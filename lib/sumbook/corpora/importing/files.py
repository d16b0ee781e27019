"""What a file's name says: its format, its split, and the files that it is parallel to."""

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sumbook.corpora.identity import MANIFEST
from sumbook.corpora.importing.columns import LABELS, SOURCES, TARGETS_OR_LABELS, Wanted, plain
from sumbook.corpora.importing.delimited import read_delimited
from sumbook.corpora.importing.entries import Entry, InputTable, text_of
from sumbook.corpora.importing.parallel import side_by_side
from sumbook.corpora.importing.records import read_json, read_parquet
from sumbook.corpora.importing.split_names import split_called, splits_in
from sumbook.corpora.unpacking import check_gzip, is_gzipped
from sumbook.errors import UserError
from sumbook.usertext.lines import read_lines

READERS: dict[str, Callable[[Path, Wanted], InputTable]] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json),
    **dict.fromkeys((".csv", ".tsv", ".tab"), read_delimited),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
}
NOT_READ = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), 'Save it as "CSV UTF-8".'),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"), "Unpack it first."),
}
SOURCE_SIDE = {*SOURCES, "input", "sources", "articles", "documents", "texts", "reviews"}
TARGET_SIDE = {*TARGETS_OR_LABELS, "trg", "ref", "reference", "titles", "headlines"}
SIDE = re.compile(rf"(.*)(?<![a-z])({'|'.join(sorted(SOURCE_SIDE | TARGET_SIDE))})\d*(?![a-z])(.*)")
DUC = re.compile(r"task1_ref\d")  # beside input.txt, or in a folder `references` beside it


def tables(paths: Sequence[Path], wanted: Wanted) -> Iterator[tuple[list[set[str]], InputTable]]:
    """Each table or set of parallel files, and the splits that each part of its path mentions."""
    groups: dict[object, list[Path]] = defaultdict(list)
    for path in _files(paths):
        groups[_partners(path) or path].append(path)
    mentions = _mentions([files[0] for files in groups.values()], paths)
    for (key, files), mentioned in zip(groups.items(), mentions):
        if isinstance(key, Path):
            yield mentioned, READERS.get(_suffix(key), read_delimited)(key, wanted)
        else:
            if not mentioned and any(DUC.match(_name(file)) for file in files):
                mentioned = [{"test"}]
            yield mentioned, _parallel(files)


def _mentions(files: Sequence[Path], given: Sequence[Path]) -> list[list[set[str]]]:
    """A file's name counts, and so do the folders that tell it from the other files. Those that
    they all share do not, or all that lies in ~/dev would be validation rows."""
    folders = [Path(os.path.abspath(file)).parent.parts for file in files]
    shared = len(list(itertools.takewhile(lambda names: len(set(names)) == 1, zip(*folders))))
    found = []
    for file, folder in zip(files, folders):
        own, between = splits_in(_stem(file)), folder[shared:]
        between = between[-1:] if own and file in given else between
        found.append([splits for splits in (own, *map(splits_in, between)) if splits])
    if any(found):
        return found
    # The shared folder may itself be one split, as in hub/test or hub/test/0000.parquet.
    top = Path(*folders[0][:shared])
    if (split := split_called(top.name)) and (
        top in (Path(os.path.abspath(path)) for path in given)
        or all(_stem(file).isdigit() for file in files)
        or any(split_called(other.name) == "train" for other in top.parent.glob("*/"))
    ):
        return [[{split}]] * len(files)
    return found


def _stem(path: Path) -> str:
    """Without the ending that gives its format. That of news.test stays."""
    name = re.sub(r"(?i)\.gz(ip)?$", "", path.name)
    return Path(name).stem if _suffix(path) in (*READERS, *NOT_READ, ".txt") else name


def _name(path: Path) -> str:
    return re.sub(r"\.gz(ip)?$", "", path.name.lower())


def _suffix(path: Path) -> str:
    return Path(_name(path)).suffix


def _side(path: Path) -> re.Match[str] | None:
    return None if _suffix(path) in READERS else SIDE.fullmatch(_name(path))


def _partners(path: Path) -> tuple[Path, str] | None:
    """What a parallel file shares with its partners: its folder, and the rest of its name."""
    if not (side := _side(path)):
        return None
    folder = path.absolute().parent
    rest = set(re.findall(r"[^\W_]+", f"{side[1]} {side[3]}")) - {"txt", "task1"}
    return folder.parent if folder.name == "references" else folder, " ".join(sorted(rest))


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    """Each file once. A folder stands for the files in it whose names are understood."""
    seen = set()
    for path in paths:
        for file in _in_folder(path) if path.is_dir() else [path]:
            _check(file)
            if file.resolve() not in seen:
                seen.add(file.resolve())
                yield file


def _in_folder(folder: Path) -> list[Path]:
    """A split that is only in a file of some other format is read or refused, not passed over."""
    splits = {}
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        if file.is_file() and file.name != MANIFEST and not any(p.startswith(".") for p in parts):
            splits[file] = splits_in(_stem(file)).union(*map(splits_in, parts[:-1]))
    found = [file for file in splits if _suffix(file) in READERS or _side(file)]
    if not found:
        raise UserError(f"{folder} holds no JSON, CSV, TSV, Parquet or parallel files.")
    read = set().union(*(splits[file] for file in found))
    return found + [f for f in splits if splits[f] - read and _suffix(f) in (*NOT_READ, ".txt")]


def _check(file: Path) -> None:
    if not file.is_file():
        raise UserError(f"Cannot read {file}: {'not a file' if file.exists() else 'no such file'}.")
    if advice := NOT_READ.get(_suffix(file)):
        raise UserError(f"{file} is not JSON, CSV, TSV, Parquet or text. {advice}")
    try:
        if is_gzipped(file):
            check_gzip(file)
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from None


def _parallel(files: Sequence[Path]) -> InputTable:
    sides = {file: side[2] for file in sorted(files) if (side := _side(file))}
    sources = [file for file in sides if sides[file] in SOURCE_SIDE]
    targets = [file for file in sides if sides[file] in TARGET_SIDE]
    if len(sources) != 1 or len({sides[file] for file in targets}) != 1:
        raise UserError(
            f"{', '.join(map(str, files))}: parallel text needs one file of texts and its "
            "partner, such as train.src and train.tgt. Give both. A table's name must end in "
            ".csv or .tsv."
        )
    names = [str(file) for file in (*sources, *targets)]

    def entries() -> Iterator[Entry]:
        for number, lines in enumerate(side_by_side(names, list(map(read_lines, names))), 1):
            place = f"{names[0]}, line {number}"
            source, *others = (text_of(line, place) for line in lines)
            if number > 1 or plain(source) not in SOURCE_SIDE:  # a column saved with its name
                yield Entry(place, source, [text for text in others if text])

    return InputTable(" with ".join(names), sides[targets[0]] in LABELS, entries())
