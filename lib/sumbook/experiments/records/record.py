"""The run record: what a run was and how it scored, in a folder that a stranger can check.

    record.json      the run, its scores with intervals, and the hashes of the other two files
    rows.json.xz     each measure's value on each row, from which the scores are rebuilt
    outputs.txt.gz   the test summaries or predicted labels, one a line

record.json is written last, so a folder without it is an unfinished run.
"""

import gzip
import hashlib
import json
import lzma
import sys
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Final, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, PrivateAttr

from sumbook.corpora.kinds import corpus_kind
from sumbook.corpora.store import Split
from sumbook.errors import DIVERGED, UserError
from sumbook.experiments.records.provenance import Provenance
from sumbook.files import read_versioned, write_whole
from sumbook.papers.recipes import DEFAULTS
from sumbook.paths import RESULTS
from sumbook.scoring.signature import TestSet, signature
from sumbook.scoring.statistics import Interval, Measure, estimate
from sumbook.scoring.summaries import measure_summaries, scored_masked

FORMAT: Final = 1
RECORD, ROWS, OUTPUTS = "record.json", "rows.json.xz", "outputs.txt.gz"
SCORE_DECIMALS = 4
ROW_DIGITS = 6  # significant digits kept of each value that is not a whole number


def _as_json(values: object) -> object:
    """Tuples and NumPy values become what they will be once read back."""
    return json.loads(json.dumps(values, default=lambda value: value.tolist()))


Values = Annotated[dict[str, Any], BeforeValidator(_as_json)]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Point(BaseModel, frozen=True, extra="allow"):
    """One point of a training curve. Further numbers, such as `bleu`, may be added by name."""

    __pydantic_extra__: dict[str, float | None]

    examples: int
    seconds: float
    train_loss: float | None = None
    valid_loss: float | None = None


class Run(Stored):
    """All that is known of a run before it is scored. No field may hold corpus text."""

    chapter: str
    variant: str
    scale: str
    seed: int
    kind: Literal["neural", "baseline", "outside"]
    corpus: str  # the training corpus
    data: dict[str, TestSet]  # its splits, as they were used
    recipe: Values
    overrides: Values = {}  # where the recipe differs from the chapter's
    decoding: Values = {}  # settings changed for a later evaluation
    vocabulary: str | None = None  # identifies the output words; perplexities compare within one
    parameters: int = 0
    examples: int = 0  # training examples seen
    curve: list[Point] = []  # a later evaluation repeats the training run's
    stopped_early: bool = False
    train_seconds: float = 0
    seconds: float = 0
    weights: str | None = None  # SHA-256 of the safetensors file that was scored
    trained: Provenance | None = None  # of the training, when this run only evaluates
    notes: Values = {}
    command: str  # reruns it
    provenance: Provenance

    @property
    def code(self) -> str | None:
        """The hash of the source of a reader's own variant."""
        return self.notes.get("code")

    @property
    def settings(self) -> Values:
        """The recipe, in a form that compares between releases: with the defaults that it lacks."""
        return DEFAULTS | self.recipe

    @property
    def is_result(self) -> bool:
        return is_result(self.scale, self.corpus)

    @property
    def budget(self) -> int:
        """The training examples that its recipe allows. A baseline has none."""
        if not self.examples:
            return 0
        rows = self.data["train"].rows if "train" in self.data else 0
        return self.recipe.get("examples") or self.recipe.get("epochs", 0) * rows


def is_result(scale: str, corpus: str) -> bool:
    """A smoke run, or a run on the sample, shows only that the code works."""
    return scale != "smoke" and corpus != "sample"


@dataclass(frozen=True)
class Evidence:
    """The per-row measures of a run on one split."""

    test_set: TestSet
    protocol: str
    references: int
    measures: Mapping[str, Measure]
    masked: bool = False  # whether digits were turned into # for scoring

    @classmethod
    def of(cls, summaries: Sequence[str], split: Split) -> "Evidence":
        """By the protocol that goes with the corpus."""
        protocol = corpus_kind(split.corpus).protocol
        references, sources = ([row[key] for row in split.rows] for key in ("targets", "source"))
        measures = measure_summaries(summaries, references, sources, protocol)
        masked = scored_masked(summaries, references, protocol)
        return cls(TestSet.of(split), protocol, max(map(len, references)), measures, masked)


class Scored(Stored):
    """What record.json keeps of one `Evidence`."""

    test_set: TestSet
    protocol: str
    references: int
    signature: str
    scores: dict[str, Interval]


class Record(Stored):
    format: Literal[1]
    id: str  # the start of the SHA-256 of record.json, taken with this field empty
    run: Run
    splits: dict[str, Scored]
    hashes: dict[str, str]  # SHA-256 of each side file's content, once unpacked
    _folder: Path = PrivateAttr()
    _yours: bool = PrivateAttr(False)

    @property
    def yours(self) -> bool:
        """Whether it is a reader's, set beside the book's."""
        return self._yours

    @property
    def folder(self) -> Path:
        return self._folder

    @property
    def scores(self) -> dict[str, dict[str, Interval]]:
        """Where a test set has topics, the intervals are over those. The file's are over rows."""
        return {
            split: scored.scores
            if scored.test_set.topics is None
            else {name: _score(measure) for name, measure in self.measures(split).items()}
            for split, scored in self.splits.items()
        }

    @property
    def tested_on(self) -> str:
        """The corpus that was scored, which need not be the one trained on."""
        return (self.splits.get("test") or next(iter(self.splits.values()))).test_set.corpus

    def measures(self, split: str) -> dict[str, Measure]:
        return self._measures[split]

    def outputs(self) -> list[str] | None:
        """The test outputs, or None if the run had none or they were not published."""
        if not (self.folder / OUTPUTS).exists():
            return None
        return self._unpack(OUTPUTS).decode().split("\n")[:-1]

    @cached_property
    def _measures(self) -> dict[str, dict[str, Measure]]:
        stored = decode_rows(self._unpack(ROWS))
        for split, scored in self.splits.items():
            topics = scored.test_set.topics
            stored[split] = {n: replace(m, topics=topics) for n, m in stored[split].items()}
        return stored

    def _unpack(self, name: str) -> bytes:
        file = self.folder / name
        try:
            content = (lzma if name == ROWS else gzip).decompress(file.read_bytes())
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise UserError(f"{file} is missing or damaged: {cause}.") from None
        if sha256(content) != self.hashes.get(name):
            raise UserError(f"{file} is not the file that {RECORD} describes: its hash differs.")
        return content


def write_record(
    folder: Path, run: Run, evidence: Mapping[str, Evidence], outputs: Sequence[str] | None
) -> Record:
    """Score the evidence, which is keyed by split, and write the record into `folder`."""
    _require_every_row(evidence, outputs)
    contents = {ROWS: encode_rows({split: found.measures for split, found in evidence.items()})}
    if outputs is not None:
        lines = (output.replace("\r", " ").replace("\n", " ") + "\n" for output in outputs)
        contents[OUTPUTS] = "".join(lines).encode()

    stored = decode_rows(contents[ROWS])  # score the rows as they are kept, so that they rebuild
    splits = {
        split: Scored(
            test_set=found.test_set,
            protocol=found.protocol,
            references=found.references,
            signature=signature(
                found.protocol, found.test_set, found.references, masked=found.masked
            ),
            scores={name: _score(measure) for name, measure in stored[split].items()},
        )
        for split, found in evidence.items()
    }
    hashes = {name: sha256(content) for name, content in contents.items()}
    record = Record(format=FORMAT, id="", run=run, splits=splits, hashes=hashes)

    files = {ROWS: lzma.compress(contents[ROWS], preset=lzma.PRESET_DEFAULT | lzma.PRESET_EXTREME)}
    if outputs is not None:
        files[OUTPUTS] = gzip.compress(contents[OUTPUTS], mtime=0)
    files[RECORD] = seal(record.model_dump_json(indent=1) + "\n").encode()
    for name in (RECORD, OUTPUTS):
        (folder / name).unlink(missing_ok=True)
    write_whole(folder, files)
    return read_record(folder)


def read_record(folder: Path) -> Record:
    file = folder / RECORD
    if not file.is_file():
        raise UserError(f"{folder} has no {RECORD}: it is not a run, or the run did not finish.")
    record = read_versioned(file, Record, "a run record")
    text = file.read_text("utf-8-sig")
    if seal(text) != text:
        raise UserError(f"{file} was changed after it was written: it no longer matches its id.")
    record._folder = folder
    return record


def record_folders(root: Path) -> list[Path]:
    return sorted(file.parent for file in root.rglob(RECORD))


def load_records(root: Path = RESULTS) -> list[Record]:
    """Every record in or below `root`. A process parses each once, and unpacks its rows once,
    unless its files change. So callers share the records, and must not alter them."""
    return [_kept(folder, _stamps(folder)) for folder in record_folders(root)]


@lru_cache(4096)
def _kept(folder: Path, stamps: object) -> Record:
    return read_record(folder)


def _stamps(folder: Path) -> tuple[tuple[int, ...], ...]:
    """What changes when a record's files are edited or replaced."""
    found = (file.stat() for file in (folder / RECORD, folder / ROWS) if file.exists())
    return tuple((s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in found)


def own_records(folder: str | Path) -> list[Record]:
    """The records in a results folder, or in any folder of runs."""
    if not (root := Path(folder).expanduser()).is_dir():
        raise UserError(f"{folder} is not a folder. Name one that holds your records or runs.")
    if not (records := load_records(root)):
        raise UserError(f"{folder} holds no record of a finished run.")
    name_unfinished(root)
    return list({record.id: record for record in records}.values())


def name_unfinished(root: Path) -> None:
    for model in sorted(root.rglob("model/")):
        if not (model.parent / RECORD).exists():
            print(f"Left out {model.parent}: that run has not finished.", file=sys.stderr)


def marked(records: Iterable[Record]) -> list[Record]:
    """Marked as a reader's, a rerun of one of the book's variants gets a row of its own."""
    copies = [record.model_copy() for record in records]
    for copy in copies:
        copy._yours = True
    return copies


def seal(text: str) -> str:
    """The text of a record.json with its id filled in.

    The id hashes the text, not the parsed values, so no digit escapes it and no later change to
    the classes above can move it.
    """
    blank = text.replace(f'"id": "{json.loads(text)["id"]}"', '"id": ""', 1)
    return blank.replace('"id": ""', f'"id": "{sha256(blank.encode())[:12]}"', 1)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _require_every_row(evidence: Mapping[str, Evidence], outputs: Sequence[str] | None) -> None:
    if not evidence:
        raise ValueError("A record needs evidence on at least one split.")
    for split, found in evidence.items():
        if found.test_set.split != split:
            raise ValueError(f"The evidence for {split!r} is from {found.test_set.split!r}.")
        counts = {name: len(measure.rows) for name, measure in found.measures.items()}
        if split == "test" and outputs is not None:
            counts["outputs"] = len(outputs)
        for name, count in counts.items():
            if count != found.test_set.rows:
                raise ValueError(f"{name} covers {count} of {found.test_set.rows} {split} rows.")


def _score(measure: Measure) -> Interval:
    found = estimate(measure)
    values = [found.score, found.low, found.high]
    if not np.isfinite(values).all():
        raise UserError(
            "A score is not finite, so training diverged. Lower the learning rate.", DIVERGED
        )
    return Interval(*(round(float(value), SCORE_DECIMALS) for value in values))


def encode_rows(splits: Mapping[str, Mapping[str, Measure]]) -> bytes:
    """{split: {metric: {"kind": ..., "columns": [[one number a row], ...]}}}"""
    written = {
        split: _json_object({name: _measure_json(measure) for name, measure in measures.items()})
        for split, measures in splits.items()
    }
    return _json_object(written).encode()


def decode_rows(content: bytes) -> dict[str, dict[str, Measure]]:
    return {
        split: {
            name: Measure(stored["kind"], np.array(stored["columns"], dtype=float).T)
            for name, stored in measures.items()
        }
        for split, measures in json.loads(content).items()
    }


def _measure_json(measure: Measure) -> str:
    columns = ",".join(map(_column_json, measure.rows.T.astype(float)))
    return _json_object({"kind": json.dumps(measure.kind), "columns": f"[{columns}]"})


def _column_json(values: Iterable[float]) -> str:
    """Each number and its comma are spaced out to 2, 4, 8 or 16 bytes. xz codes the distance back
    to a repeated number more cheaply then, and the file is a tenth smaller."""
    numbers = [json.dumps(_rounded(value)) for value in values]
    width = 2 ** max(map(len, numbers)).bit_length() - 1
    return "[" + ",".join(number.rjust(width) for number in numbers) + "]"


def _rounded(value: float) -> float:
    return int(value) if value.is_integer() else float(f"{value:.{ROW_DIGITS}g}")


def _json_object(members: Mapping[str, str]) -> str:
    return "{" + ",".join(f"{json.dumps(name)}:{text}" for name, text in members.items()) + "}"
