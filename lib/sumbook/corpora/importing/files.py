"""What a file's name says: its format, its split, and the files that it is parallel to."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sumbook.corpora.identity import MANIFEST
from sumbook.corpora.importing.columns import LABELS, SOURCES, TARGETS_OR_LABELS, Wanted, plain
from sumbook.corpora.importing.delimited import read_delimited
from sumbook.corpora.importing.entries import Entry, Table, text_of
from sumbook.corpora.importing.parallel import side_by_side
from sumbook.corpora.importing.records import read_json_lines, read_parquet
from sumbook.corpora.unpacking import check_gzip, is_gzipped
from sumbook.errors import UserError
from sumbook.text.lines import read_lines

READERS: dict[str, Callable[[Path, Wanted], Table]] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json_lines),
    **dict.fromkeys((".csv", ".tsv", ".tab"), read_delimited),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
}
NOT_READ = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), 'Save it as "CSV UTF-8".'),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"), "Unpack it first."),
}
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "val", "validation", "dev"), "valid"),
    **dict.fromkeys(("test", "testing"), "test"),
}
SOURCE_SIDE = {*SOURCES, "input", "sources", "articles", "documents", "texts", "reviews"}
TARGET_SIDE = {*TARGETS_OR_LABELS, "trg", "ref", "reference", "titles", "headlines"}
SIDE = re.compile(rf"(.*)(?<![a-z])({'|'.join(sorted(SOURCE_SIDE | TARGET_SIDE))})\d*(?![a-z])(.*)")
DUC = re.compile(r"task1_ref\d")  # beside input.txt, or in a folder `references` beside it


def tables(paths: Sequence[Path], wanted: Wanted) -> Iterator[tuple[str | None, Table]]:
    """Each table or set of parallel files, with the split that its name gives."""
    groups: dict[object, list[Path]] = defaultdict(list)
    for path in _files(paths):
        groups[_partners(path) or path].append(path)
    for key, files in groups.items():
        if isinstance(key, Path):
            yield split_named(key), READERS.get(_suffix(key), read_delimited)(key, wanted)
        else:
            duc = any(DUC.match(_name(file)) for file in files)
            yield split_named(files[0]) or ("test" if duc else None), _parallel(files)


def split_named(path: Path) -> str | None:
    """A shard with only a number for a name, such as test/0000.parquet, goes by its folder."""
    words = re.findall(r"[a-z]+", _name(path))
    words = words if words[1:] or not _name(path)[:1].isdigit() else [path.parent.name.lower()]
    named = {SPLIT_NAMES[word] for word in words if word in SPLIT_NAMES}
    return named.pop() if len(named) == 1 else None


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
        found = [path]
        if path.is_dir():
            found = [
                file
                for file in sorted(path.rglob("*"))
                if not any(part.startswith(".") for part in file.relative_to(path).parts)
                and file.is_file()
                and file.name != MANIFEST
                and (_suffix(file) in READERS or _side(file))
            ]
            if not found:
                raise UserError(f"{path} holds no JSON Lines, CSV, TSV, Parquet or parallel files.")
        for file in found:
            _check(file)
            if file.resolve() not in seen:
                seen.add(file.resolve())
                yield file


def _check(file: Path) -> None:
    if not file.is_file():
        raise UserError(f"Cannot read {file}: {'not a file' if file.exists() else 'no such file'}.")
    if advice := NOT_READ.get(_suffix(file)):
        raise UserError(f"{file} is not JSON Lines, CSV, TSV, Parquet or text. {advice}")
    try:
        if is_gzipped(file):
            check_gzip(file)
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from None


def _parallel(files: Sequence[Path]) -> Table:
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

    return Table(" with ".join(names), sides[targets[0]] in LABELS, entries())
