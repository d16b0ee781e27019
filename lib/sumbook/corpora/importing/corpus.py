"""An import from start to end."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tqdm import tqdm

from sumbook.corpora.identity import KNOWN
from sumbook.corpora.importing import splitting
from sumbook.corpora.importing.columns import Wanted, plain, shown
from sumbook.corpora.importing.entries import Entry
from sumbook.corpora.importing.files import SPLIT_NAMES, tables
from sumbook.corpora.importing.labels import are_usual, label_of, meanings
from sumbook.corpora.importing.pool import NO_LABEL, Pool
from sumbook.corpora.rows import SPLITS, Row, Task
from sumbook.corpora.saving import Saved, check_name, save, workshop
from sumbook.errors import UserError

MOST_LABELS = 1000


@dataclass(frozen=True)
class Options:
    columns: Wanted = field(default_factory=Wanted)
    split: str | None = None  # for every row, whatever the files say
    positive: Sequence[str] = ()
    negative: Sequence[str] = ()
    seed: int = 1
    replace: bool = False


@dataclass
class Report:
    read: list[str] = field(default_factory=list)  # a line for each table
    dropped: Counter[str] = field(default_factory=Counter)  # by reason
    first: dict[str, str] = field(default_factory=dict)  # where a reason first applied
    splits: dict[str, np.ndarray] = field(default_factory=dict)  # parts of `Pool.index`
    made: list[str] = field(default_factory=list)  # the splits that were held out of `train`
    labels: dict[str, int] = field(default_factory=dict)  # what each was taken to mean


def import_corpus(name: str, paths: Sequence[Path], options: Options) -> tuple[Saved, Report]:
    check_name(name)
    with workshop() as scratch, (scratch / "pool").open("w+b") as file:
        job = _Import(Pool(file, options.seed), options)
        job.read(paths)
        job.arrange(name)
        rows = {split: job.rows(index) for split, index in job.report.splits.items()}
        return save(name, job.task, rows, scratch, options.replace), job.report


class _Import:
    def __init__(self, pool: Pool, options: Options):
        self.pool, self.options, self.report = pool, options, Report()
        self.task: Task = "summaries"
        self.labels: dict[str, tuple[int, str]] = {}  # each one's number, and its first place

    def read(self, paths: Sequence[Path]) -> None:
        kinds: dict[bool, str] = {}
        for named, table in tables(paths, self.options.columns):
            kinds.setdefault(table.labelled, table.about)
            if len(kinds) > 1:
                raise UserError(f"{kinds[True]} holds labels, but {kinds[False]} holds summaries.")
            count = whole = 0
            for entry in tqdm(table.entries, "reading", unit=" rows", delay=3, mininterval=2):
                if entry.source or entry.targets:
                    self._add(entry, self.options.split or _split_of(entry) or named or "train")
                    count += 1
                    whole += bool(entry.source and entry.targets)
            if not whole:
                raise UserError(f"{table.about} has no rows with a text and its summary or label.")
            self.report.read.append(f"{table.about}: {count:,} row{'s' * (count > 1)}")

        places = {label: place for label, (_, place) in self.labels.items()}
        chosen = self.options.positive, self.options.negative
        if True in kinds or any(chosen) or are_usual(places):
            if len(places) > MOST_LABELS:
                raise UserError(f"There are over {MOST_LABELS:,} labels. Is that the right column?")
            self.task, self.report.labels = "labels", meanings(places, *chosen)

    def _add(self, entry: Entry, split: str) -> None:
        """A test set keeps every row, so that it lines up with other systems' outputs."""
        if split != "test" and not (entry.source and entry.targets):
            reason = "with no summary or label" if entry.source else "with no text"
            self.report.dropped[reason] += 1
            self.report.first.setdefault(reason, entry.place)
            return
        number = NO_LABEL
        if entry.targets and len(self.labels) <= MOST_LABELS:  # any column may prove to be labels
            label = label_of("\n".join(entry.targets)[:200])
            number, _ = self.labels.setdefault(label, (len(self.labels), entry.place))
        self.pool.add(entry, split, number)

    def arrange(self, name: str) -> None:
        report, index = self.report, self.pool.index()
        if self.task == "labels":
            meaning = [report.labels.get(label, NO_LABEL) for label in self.labels]
            index["label"] = np.array([*meaning, NO_LABEL])[index["label"]]
            wanted = index["label"] != NO_LABEL
            report.dropped["with neither label"] = int((~wanted).sum())
            index = index[wanted]
        for number, split in enumerate(SPLITS):
            rows = index[index["split"] == number]
            if split != "test" and name not in KNOWN:  # a known corpus may hold repeats
                report.dropped["repeated"] += len(rows)
                rows = splitting.without_repeats(rows, rows["row"])
                report.dropped["repeated"] -= len(rows)
                if self.task == "labels":  # files are often sorted by label
                    rows = splitting.shuffled(rows)
            if len(rows):
                report.splits[split] = rows
        report.dropped = +report.dropped
        if "train" not in report.splits:
            return
        needed = KNOWN[name].splits if name in KNOWN and "test" in report.splits else SPLITS
        report.made = [split for split in needed if split not in report.splits]
        if report.made:
            report.splits = splitting.hold_out(report.splits, report.made)
        if self.task == "labels" and len(set(report.splits["train"]["label"])) < 2:
            raise UserError("The training rows need both labels, positive and negative.")

    def rows(self, index: np.ndarray) -> Iterator[Row]:
        for offset, label in zip(index["offset"], index["label"]):
            source, targets = self.pool.read(offset)
            if self.task == "labels":
                yield {"text": source, "label": int(label)}
            else:
                yield {"source": source, "targets": targets or [""]}


def _split_of(entry: Entry) -> str | None:
    if entry.split is None:
        return None
    if plain(entry.split) not in SPLIT_NAMES:
        raise UserError(
            f"{entry.place}: the split {shown(entry.split)} is not train, valid or test. To ignore "
            "that column, add --split train."
        )
    return SPLIT_NAMES[plain(entry.split)]
