"""Importing a user's files: read every row, settle the splits, and install the corpus."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tqdm import tqdm

from sumbook.corpora.identity import KNOWN
from sumbook.corpora.importing import splitting
from sumbook.corpora.importing.columns import Wanted, listed
from sumbook.corpora.importing.entries import Entry, InputTable
from sumbook.corpora.importing.files import tables
from sumbook.corpora.importing.labels import NEGATIVE, POSITIVE, are_usual, label_of, meanings
from sumbook.corpora.importing.pool import NO_LABEL, Pool
from sumbook.corpora.importing.split_columns import RowSplits, SplitFlags
from sumbook.corpora.install import InstalledCorpus, check_name, install, scratch_beside_corpora
from sumbook.corpora.kinds import known_as
from sumbook.corpora.rows import SPLITS, Row
from sumbook.errors import UserError
from sumbook.text.corpus_kind import CorpusKind, Task
from sumbook.usertext.lines import MAX_LINE

MOST_LABELS = 1000
FEW = 5  # rows, too few to show that a column is the wrong one
NO_TEXT, NO_TARGET = "with no text", "with no summary or label"


@dataclass(frozen=True)
class Chosen:
    """What the user says of the corpus's kind. It outranks what is measured."""

    genre: str | None = None
    protocol: str | None = None
    preprocessing: str | None = None
    text_length: int | None = None
    summary_length: Sequence[int] | None = None  # the least and the most

    def over(self, kind: CorpusKind) -> CorpusKind:
        lengths = kind.lengths.model_dump() if kind.lengths else {}
        if lengths and self.text_length:
            lengths["text"] = self.text_length
        if lengths and self.summary_length:
            least, most = self.summary_length
            usual = min(max(lengths["usual"], least), most)
            lengths |= {"shortest": least, "usual": usual, "longest": most}
        changes = {
            "genre": self.genre,
            "protocol": self.protocol or self.genre,
            "preprocessing": self.preprocessing,
            "lengths": lengths,
        }
        return kind.changed({name: value for name, value in changes.items() if value})


@dataclass(frozen=True)
class Options:
    columns: Wanted = field(default_factory=Wanted)
    splits: SplitFlags = field(default_factory=SplitFlags)
    positive: Sequence[str] = ()
    negative: Sequence[str] = ()
    seed: int = 1
    replace: bool = False
    kind: Chosen = field(default_factory=Chosen)
    longest: int = MAX_LINE  # the most characters of a summary that can be scored


@dataclass
class Report:
    read: list[str] = field(default_factory=list)  # a line for each table
    dropped: Counter[str] = field(default_factory=Counter)  # by reason
    first: dict[str, str] = field(default_factory=dict)  # where a reason first applied
    splits: dict[str, np.ndarray] = field(default_factory=dict)  # parts of `Pool.index`
    made: list[str] = field(default_factory=list)  # the splits that were held out of `train`
    lacking: list[str] = field(default_factory=list)  # those for which it had too few texts
    labels: dict[str, int] = field(default_factory=dict)  # what each was taken to mean


def import_corpus(
    name: str, paths: Sequence[Path], options: Options
) -> tuple[InstalledCorpus, Report]:
    check_name(name)
    with scratch_beside_corpora() as scratch, (scratch / "pool").open("w+b") as file:
        job = _Import(Pool(file, options.seed), options)
        job.read(paths)
        if options.kind != Chosen() and (known_as(name) or job.task == "labels"):
            fixed = (
                "holds labels" if job.task == "labels" else "has the kind that the book gives it"
            )
            raise UserError(f"{name} {fixed}, so the flags that choose a kind do not apply.")
        job.arrange(name)
        rows = {split: job.rows(index) for split, index in job.report.splits.items()}
        installed = install(name, job.task, rows, scratch, options.replace, options.kind.over)
    return installed, job.report


class _Import:
    def __init__(self, pool: Pool, options: Options):
        self.pool, self.options, self.report = pool, options, Report()
        self.task: Task = "summaries"
        self.labels: dict[str, tuple[int, str]] = {}  # each one's number, and its first place

    def read(self, paths: Sequence[Path]) -> None:
        kinds: dict[bool, str] = {}
        flags = self.options.splits
        for file, table in tables(paths, {} if flags.column else flags.named, self.options.columns):
            kinds.setdefault(table.labelled, table.about)
            if len(kinds) > 1:
                raise UserError(f"{kinds[True]} holds labels, but {kinds[False]} holds summaries.")
            self._read_table(table, RowSplits(table, file, flags))

        places = {label: place for label, (_, place) in self.labels.items()}
        chosen = self.options.positive, self.options.negative
        if True in kinds or any(chosen) or are_usual(places):
            if len(places) > MOST_LABELS:
                raise UserError(f"There are over {MOST_LABELS:,} labels. Is that the right column?")
            self.task, self.report.labels = "labels", meanings(places, *chosen)

    def _read_table(self, table: InputTable, splits: RowSplits) -> None:
        counts, whole, swapped, codes = Counter[str](), 0, 0, 0
        for entry in tqdm(table.entries, "reading", unit=" rows", delay=3, mininterval=2):
            if entry.source or entry.targets:
                self._add(entry, split := splits.of(entry))
                counts[split] += 1
            if entry.source and entry.targets:
                whole += 1
                swapped += len(entry.targets[0]) > len(entry.source)
                codes += self._has_a_code(entry, table.labelled)
        if not whole:
            raise UserError(f"{table.about} has no rows with a text and its summary or label.")
        splits.require_no_other_column()
        if codes > max(whole / 2, FEW):
            raise UserError(
                f"{table.about}: most texts or targets are one word, such as a URL. Name them "
                f"with --source-column and --target-column. The others are {listed(table.others)}."
            )
        is_chosen = table.labelled or self.options.columns.source or not table.others
        if swapped > max(whole / 2, FEW) and not is_chosen:  # "source" may be a news agency
            raise UserError(
                f"{table.about}: most targets are longer than their texts. Name the column of "
                f"texts with --source-column. The others are {listed(table.others)}."
            )
        rows = ", ".join(f"{counts[split]:,} {split}" for split in SPLITS if split in counts)
        unread = [name for name in table.others if name != splits.column]
        by = f", by the column {splits.column!r}" if splits.column else ""
        rest = f". Not read: {listed(unread)}" if unread else ""
        self.report.read.append(f"{table.about}: {rows}{by}{rest}")

    def _has_a_code(self, entry: Entry, labelled: bool) -> bool:
        """Whether a column that was found by its name has one word, while another has prose."""
        options, target = self.options, entry.targets[0]
        cells = [] if options.columns.source else [entry.source]
        if not (labelled or options.columns.targets or options.positive or options.negative):
            cells += [] if label_of(target[:200]) in POSITIVE | NEGATIVE else [target]
        is_code = any(cell.isascii() and " " not in cell for cell in cells)
        return is_code and any(" " in cell for _, cell in entry.others)

    def _add(self, entry: Entry, split: str) -> None:
        if any(len(target) > self.options.longest for target in entry.targets):
            reason = f"with a summary of over {self.options.longest:,} characters"
            if split != "train":
                raise UserError(f"{entry.place}: a held-out row {reason} cannot be scored.")
            self.report.dropped[reason] += 1
            self.report.first.setdefault(reason, entry.place)
            return
        if not (entry.source and entry.targets) and split != "test":
            self.report.first.setdefault(NO_TARGET if entry.source else NO_TEXT, entry.place)
        number = NO_LABEL  # any column may prove to be labels
        if entry.targets and (entry.source or split == "test") and len(self.labels) <= MOST_LABELS:
            label = label_of("\n".join(entry.targets)[:200])
            number, _ = self.labels.setdefault(label, (len(self.labels), entry.place))
        self.pool.add(entry, split, number)

    def _index(self) -> np.ndarray:
        """The rows that can be used, with the number of each one's split and its label. A test set
        keeps its empty rows, so that it lines up with other systems' outputs."""
        report, index = self.report, self.pool.index()
        for reason, size in ((NO_TEXT, "source_words"), (NO_TARGET, "target_words")):
            empty = (index[size] == 0) & (index["split"] != SPLITS.index("test"))
            report.dropped[reason], index = int(empty.sum()), index[~empty]
        if self.task == "labels":
            labels = [report.labels.get(label, NO_LABEL) for label in self.labels]
            index["label"] = np.array([*labels, NO_LABEL])[index["label"]]
            wanted = index["label"] != NO_LABEL
            report.dropped["with neither label"], index = int((~wanted).sum()), index[wanted]
        return index

    def arrange(self, name: str) -> None:
        report, index = self.report, self._index()
        given = {split: index[index["split"] == number] for number, split in enumerate(SPLITS)}
        report.splits = {split: rows for split, rows in given.items() if len(rows)}
        report.dropped = +report.dropped
        known = KNOWN[name].splits if name in KNOWN else {}
        if {s: c.rows for s, c in known.items()} == {s: len(r) for s, r in report.splits.items()}:
            return  # one of the book's corpora keeps its published rows, repeats and all
        for split in report.splits.keys() - {"test"}:
            rows = splitting.without_repeats(given[split], given[split]["row"])
            report.dropped["repeated"] += len(given[split]) - len(rows)
            # Files are often sorted by label.
            report.splits[split] = splitting.shuffled(rows) if self.task == "labels" else rows
        self._drop_held_out()
        if "train" not in report.splits:
            return
        needed = known if known and "test" in report.splits else SPLITS
        missing = [split for split in needed if split not in report.splits]
        if not splitting.can_hold_out(report.splits["train"], missing):
            report.lacking = missing
        elif missing:
            report.made = missing
            report.splits = splitting.hold_out(report.splits, report.made)
            self._drop_held_out()
        if self.task == "labels" and len(set(report.splits["train"]["label"])) < 2:
            raise UserError("The training rows need both labels, positive and negative.")

    def _drop_held_out(self) -> None:
        self.report.splits, dropped = splitting.without_held_out(self.report.splits)
        self.report.dropped += dropped

    def rows(self, index: np.ndarray) -> Iterator[Row]:
        for offset, label in zip(index["offset"], index["label"]):
            source, targets = self.pool.read(offset)
            if self.task == "labels":
                yield {"text": source, "label": int(label)}
            else:
                yield {"source": source, "targets": targets or [""]}
