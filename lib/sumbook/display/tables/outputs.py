"""What a reader's runs wrote for some test rows. Real corpora may not be shown in the book."""

from collections.abc import Sequence

from sumbook.corpora.store import load_split
from sumbook.display.tables.table import Cell, Table
from sumbook.errors import UserError
from sumbook.experiments.records.record import Record
from sumbook.experiments.runs.reader import LABELS, Reader
from sumbook.papers import get_paper

ROWS = 10
LONGEST_TEXT = 500  # characters


def outputs_table(runs: Sequence[Record]) -> Table:
    """A column for each run. The rows are at even steps through the split, so nobody chose them."""
    first = runs[0].run
    task = get_paper(first.chapter).task
    test = load_split(first.corpus, "test", task).rows
    count = min(ROWS, len(test))
    outputs = {f"Your {run.run.variant}": run.outputs() or [] for run in runs}
    reader = Reader.load(runs[0].folder, "cpu") if task == "labels" else None

    rows: list[dict[str, Cell]] = []
    for i in (step * len(test) // count for step in range(count)):
        row, written = test[i], {name: lines[i] for name, lines in outputs.items()}
        if reader:
            given = {"Source": _shortened(row["text"]), "Reference": LABELS[row["label"]]}
            written["Its extract"] = _shortened(_extract(reader, row["text"]))
        else:
            given = {"Source": _shortened(row["source"]), "Reference": row["targets"][0]}
        rows.append({**given, **written})
    caption = (
        f"{count} of the {len(test):,} test rows of {first.corpus}, at even steps, with seed "
        f"{first.seed}. Each run's folder has all its outputs, in outputs.txt.gz."
    )
    wrap = dict.fromkeys(rows[0], 5 if reader else 9) | {"Source": 16, "Its extract": 14}
    return Table(caption, list(rows[0]), rows, wrap=wrap)


def _extract(reader: Reader, review: str) -> str:
    try:
        sentences = reader.explain(review)["sentences"]
    except UserError as error:
        return str(error)
    return " ".join(sentence["text"] for sentence in sentences if sentence["selected"])


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]} …"
