"""The layouts in which the corpora are published. Each reader gives the rows of each split."""

import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from sumbook.corpora.importing.columns import Wanted
from sumbook.corpora.importing.files import side_by_side
from sumbook.corpora.importing.records import read_parquet
from sumbook.corpora.importing.split_names import hinted_at
from sumbook.corpora.rows import SPLITS, Row
from sumbook.corpora.unpacking import open_zip, tar_members
from sumbook.errors import UserError
from sumbook.usertext.lines import lines_of

Splits = Mapping[str, Iterable[Row]]

MAX_IN_MEMORY = 2**29  # unpacked bytes of an archive whose rows are all held at once
IMDB = re.compile(r"(?:^|/)(train|test)/(pos|neg)/\d+_\d+\.txt$")
MOVIES = re.compile(r"(?:^|/)(?:docs/([^/.][^/]*)|(train|val|test)\.jsonl)$")


def the_archive(files: Sequence[Path]) -> Path:
    if len(files) > 1:
        raise UserError("This corpus comes as one archive, so --from takes one file.")
    return files[0]


def lacks(path: Path, what: str) -> UserError:
    return UserError(f"{path} lacks {what}, so it is not this corpus's archive.")


def gigaword(files: Sequence[Path]) -> Splits:
    """The rows are read as they are asked for."""
    path, stems = the_archive(files), {"train": "train", "valid": "dev", "test": "test"}
    with open_zip(path) as archive:
        names = archive.namelist()

    def member(name: str) -> str:
        if found := next((n for n in names if f"/{n}".endswith(f"/{name}")), None):
            return found
        raise lacks(path, name)

    def rows(members: list[str], unknown: str) -> Iterator[Row]:
        with open_zip(path) as archive:
            texts = [lines_of(archive.open(name), f"{path}: {name}") for name in members]
            for lines in side_by_side(members, texts):
                source, title = (line.strip().replace("<unk>", unknown) for line in lines)
                yield {"source": source, "targets": [title]}

    return {
        split: rows(
            [member(f"org_data/{stem}.{side}.txt") for side in ("src", "tgt")],
            "UNK" if split == "test" else "<unk>",  # as the published test set has it
        )
        for split, stem in stems.items()
    }


def gigaword_spellings(row: Row) -> Iterator[Row]:
    """Copies of Gigaword write a rare word as <unk> or UNK, and a row's two sides may differ."""
    sides = (
        {text, text.replace("<unk>", "UNK"), text.replace("UNK", "<unk>")}
        for text in (row["source"], row["targets"][0])
    )
    for source, title in itertools.product(*sides):
        yield {"source": source, "targets": [title]}


def cnndm(files: Sequence[Path]) -> Splits:
    def rows(shards: list[Path]) -> Iterator[Row]:
        for shard in shards:
            for entry in read_parquet(shard, Wanted("article", ["highlights"])).entries:
                yield {"source": entry.source, "targets": entry.targets or [""]}

    shards: dict[str, list[Path]] = defaultdict(list)
    for file in sorted(files, key=lambda file: file.name):
        shards[" ".join(hinted_at(file.stem))].append(file)
    if shards.keys() != set(SPLITS):
        raise UserError(
            "CNN/Daily Mail comes as Parquet files named train-*, validation-* and test-*. Give "
            "them all to --from, under those names."
        )
    return {split: rows(shards[split]) for split in SPLITS}


def imdb(files: Sequence[Path]) -> Splits:
    path, splits = the_archive(files), defaultdict(list)
    for name, data in tar_members(path, IMDB, MAX_IN_MEMORY):
        splits[name[1]].append({"text": _text(data, path, name), "label": int(name[2] == "pos")})
    if len(splits) < 2:
        raise lacks(path, "reviews such as aclImdb/train/pos/0_9.txt, for train and for test")
    return splits


def movies(files: Sequence[Path]) -> Splits:
    path, documents, notes = the_archive(files), dict[str, str](), dict[str, str]()
    for name, data in tar_members(path, MOVIES, MAX_IN_MEMORY):
        (documents if name[1] else notes)[name[1] or name[2]] = _text(data, path, name)
    splits: dict[str, list[Row]] = defaultdict(list)
    for split, stem in zip(SPLITS, ("train", "val", "test")):
        if stem not in notes:
            raise lacks(path, f"movies/{stem}.jsonl")
        for number, line in enumerate(notes[stem].split("\n"), 1):
            try:
                splits[split] += [_marked(json.loads(line), documents)] if line.strip() else []
            except (ValueError, LookupError, TypeError) as error:
                raise UserError(
                    f"{path}: {stem}.jsonl, line {number}: not an annotation of one of the "
                    f"archive's reviews ({error!r})."
                ) from None
    return splits


def _marked(note: Row, documents: Mapping[str, str]) -> Row:
    """ERASER marks spans of tokens, and we mark spans of characters."""
    lines = (line.strip() for line in documents[note["annotation_id"]].split("\n"))
    sentences = [[token for token in line.split(" ") if token] for line in lines if line]
    lengths = (len(token) + 1 for sentence in sentences for token in sentence)
    starts = [0, *itertools.accumulate(lengths)]
    tokens = [(e["start_token"], e["end_token"]) for group in note["evidences"] for e in group]
    return {
        "text": "\n".join(map(" ".join, sentences)),
        "label": {"NEG": 0, "POS": 1}[note["classification"]],
        "rationales": sorted([starts[a], starts[b] - 1] for a, b in tokens if 0 <= a < b),
    }


def _text(data: bytes, path: Path, name: re.Match[str]) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise UserError(f"{path}: {name.string!r} is not UTF-8 text.") from None
