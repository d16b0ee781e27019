"""What a file's name says: its format, its split, and the files that it is parallel to."""

import itertools
import os
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sumbook.corpora.importing.columns import LABELS, SOURCES, TARGETS_OR_LABELS, Wanted, plain
from sumbook.corpora.importing.delimited import read_delimited
from sumbook.corpora.importing.entries import Entry, InputTable, text_of
from sumbook.corpora.importing.records import is_metadata, read_json, read_parquet
from sumbook.corpora.importing.split_names import hinted_at, split_called, words_of
from sumbook.corpora.unpacking import check_gzip, is_tar, packing
from sumbook.errors import UserError
from sumbook.usertext.lines import read_lines

READERS: dict[str, Callable[[Path, Wanted], InputTable]] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json),
    **dict.fromkeys((".csv", ".tsv", ".tab"), read_delimited),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
}
SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")
OTHER_DATA = ("", ".txt", ".dat", ".data", ".ids", ".idx", ".arrow", ".feather", ".pkl", ".xml")
PACKED = re.compile(r"( ?\(\d+\))?\.gz(ip)?$", re.IGNORECASE)  # a second download is "a.csv (1).gz"
SOURCE_SIDE = {*SOURCES, "input", "sources", "articles", "documents", "texts", "reviews"}
TARGET_SIDE = {*TARGETS_OR_LABELS, "trg", "ref", "titles", "headlines"}
SIDE = re.compile(rf"(.*)(?<![a-z])({'|'.join(sorted(SOURCE_SIDE | TARGET_SIDE))})\d*(?![a-z])(.*)")
DUC = re.compile(r"task1_ref\d")  # beside input.txt, or in a folder `references` beside it


class FileSplit(NamedTuple):
    split: str | None  # None if nothing gives one
    hints: set[str]  # the splits that its path might be read to mean
    question: str = ""  # for the user, if a column does not give the splits either


def tables(
    paths: Sequence[Path], flagged: Mapping[str, Sequence[str]], wanted: Wanted
) -> Iterator[tuple[FileSplit, InputTable]]:
    """Each table or set of parallel files. `flagged` has the paths that are given for a split."""
    groups: dict[tuple[object, str | None], list[Path]] = defaultdict(list)
    for file, split in _files(paths, flagged, wanted):
        groups[_partners(file) or file, split].append(file)
    unflagged = [files for (_, split), files in groups.items() if not split]
    by_name = iter(_by_name(unflagged, paths, alone=len(groups) == 1) if unflagged else [])
    for (key, split), files in groups.items():
        found = FileSplit(split, {split}) if split else next(by_name)
        if isinstance(key, Path):
            yield found, READERS.get(_suffix(key), read_delimited)(key, wanted)
        else:
            yield found, _parallel(files)


def _by_name(groups: list[list[Path]], given: Sequence[Path], alone: bool) -> list[FileSplit]:
    """A file's name or one of its folders must be a split's name, but for the words that all the
    paths share. So news_train.csv and news_test.csv are splits, and web-dev-news.csv is not."""
    top = Path(os.path.commonpath([os.path.abspath(p if p.is_dir() else p.parent) for p in given]))
    paths = [_path_names(files, top) for files in groups]
    if given[0].is_dir() and split_called(given[0].name) and not any(map(_hints, paths)):
        paths = [(top.name, *names) for names in paths]
    words = {frozenset(words_of(" ".join(names))) for names in paths}
    shared = frozenset.intersection(*words) if len(words) > 1 else frozenset()
    twins = Counter((files[0].parent, _stem(files[0])) for files in groups)  # a.csv and a.json

    found = []
    for (file, *_), names in zip(groups, paths):
        called = {s for name in names if (s := split_called(name, shared) or split_called(name))}
        hints = called | _hints(names, shared)
        if alone and not called:
            hints = hints | _hinted_by_folders(file) or {"train"}
            called = hints & {"train"}
        is_clear = called == hints and len(called) == twins[file.parent, _stem(file)] == 1
        found.append(FileSplit(min(called) if is_clear else None, hints))

    unclear = [str(file) for files, each in zip(groups, found) if not each.split for file in files]
    listed = shlex.join(unclear[:8]) + " ..." * (len(unclear) > 8)
    question = (
        f"Say which split each of these is: {listed}\nAdd --train FILE, --valid FILE or --test "
        "FILE for each. Or add --split train to pool all the rows, and have some held out."
    )
    return [each._replace(question=question) for each in found]


def _path_names(files: list[Path], top: Path) -> tuple[str, ...]:
    """The folders below `top`, and the name without its format, its side or its shard's number."""
    if any(DUC.match(_name(file)) for file in files):
        name = "test"
    elif side := _side(files[0]):
        name = f"{side[1]} {side[3]}".replace(".txt", "")
    else:
        name = re.sub(r"\d+-of-\d+.*", "", _stem(files[0]))
    return *Path(os.path.abspath(files[0])).parent.relative_to(top).parts, name


def _hints(names: Sequence[str], but_for: frozenset[str] = frozenset()) -> set[str]:
    return {split for name in names for split in hinted_at(name, but_for)}


def _hinted_by_folders(file: Path) -> set[str]:
    """By the file's folder as it was typed, or by one further up that has a `train` beside it."""
    above = (p for p in Path(os.path.abspath(file)).parents if os.path.isdir(p.parent / "train"))
    return {split for folder in (file.parent, *above) if (split := split_called(folder.name))}


def _stem(path: Path) -> str:
    """Without the ending that gives its format. That of news.test stays."""
    name = PACKED.sub("", path.name)
    return Path(name).stem if _suffix(path) in (*READERS, *SPREADSHEETS, ".txt") else name


def _name(path: Path) -> str:
    return PACKED.sub("", path.name).lower()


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


def _files(
    paths: Sequence[Path], flagged: Mapping[str, Sequence[str]], wanted: Wanted
) -> list[tuple[Path, str | None]]:
    """Each file once, with the split that a flag gives it."""
    given = [(Path(name), split) for split, names in flagged.items() for name in names]
    found: dict[Path, tuple[Path, str | None]] = {}
    for path, split in (*given, *((path, None) for path in paths)):
        for file in _in_folder(path, wanted) if path.is_dir() else [path]:
            _check(file)
            _, first = found.setdefault(file.resolve(), (file, split))
            if split and split != first:
                raise UserError(f"{file} is given for both --{first} and --{split}.")
    return list(found.values())


def _in_folder(folder: Path, wanted: Wanted) -> list[Path]:
    """The files whose names are understood. A split that is only in a file of some other format
    is read or refused, not passed over."""
    splits = {}
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        if not file.is_file() or any(part.startswith(".") for part in parts):
            continue
        if _suffix(file) != ".json" or split_called(_stem(file)) or not is_metadata(file, wanted):
            splits[file] = _hints([*parts[:-1], _stem(file)])
    found = [file for file in splits if _suffix(file) in READERS or _side(file)]
    if not found:
        raise UserError(
            f"{folder} holds no JSON, CSV, TSV, Parquet or parallel files of texts. Unpack any "
            "archive, or name a file to see what it lacks."
        )
    read = set().union(*(splits[file] for file in found))
    rest = (file for file in splits if splits[file] - read)
    return found + [f for f in rest if _suffix(f) in SPREADSHEETS + OTHER_DATA or packing(f)]


def _check(file: Path) -> None:
    if not file.is_file():
        raise UserError(f"Cannot read {file}: {'not a file' if file.exists() else 'no such file'}.")
    if _suffix(file) in SPREADSHEETS:
        raise UserError(f'{file} is a spreadsheet. Save it as "CSV UTF-8".')
    try:
        if (packed := packing(file)) not in (None, "gzip") or is_tar(file):
            raise UserError(f"{file} is an archive ({packed or 'tar'}). Unpack it first.")
        if packed:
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
            "partner, such as train.src and train.tgt. Give both, and rename them if they differ "
            "in more than that ending. A table's name must end in .csv or .tsv."
        )
    names = [str(file) for file in (*sources, *targets)]

    def entries() -> Iterator[Entry]:
        for number, lines in enumerate(side_by_side(names, list(map(read_lines, names))), 1):
            place = f"{names[0]}, line {number}"
            source, *others = (text_of(line, place) for line in lines)
            if number > 1 or plain(source) not in SOURCE_SIDE:  # a column saved with its name
                yield Entry(place, source, [text for text in others if text])

    return InputTable(" with ".join(names), sides[targets[0]] in LABELS, entries())


def side_by_side(names: Sequence[str], files: Sequence[Iterable[str]]) -> Iterator[tuple[str, ...]]:
    """One line of each file. Blank lines count, but one file may end in more than another."""
    rows = itertools.zip_longest(*files)
    for number, lines in enumerate(rows):
        if None not in lines:
            yield lines
            continue
        counts, has_text = [number] * len(names), False
        for rest in itertools.chain([lines], rows):
            counts = [count + (line is not None) for count, line in zip(counts, rest)]
            has_text = has_text or any(line and line.strip() for line in rest)
        if has_text:
            sizes = ", ".join(f"{name} has {count:,}" for name, count in zip(names, counts))
            raise UserError(
                f"Parallel files need the same number of lines, but {sizes}. Look for a header, "
                "a stray blank line, or a text that runs over two lines."
            )
