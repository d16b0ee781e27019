"""The report on a reader's runs, with which their executed notebook opens.

Training comes far down a chapter, after the cell that builds the model. So the report reserves an
output at the top, and fills it in afterwards. Jupyter and papermill both save that update."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from IPython.display import HTML, DisplayHandle

from sumbook.corpora.store import load_split
from sumbook.display.blocks import Blocks, Heading, Sentence, labelled
from sumbook.display.figures.pictures import training_curves
from sumbook.display.tables.costs import cost_table
from sumbook.display.tables.scores import results_table
from sumbook.display.tables.table import Cell, Table
from sumbook.display.yours import your_citation, your_claims, your_differences, your_scores
from sumbook.errors import UserError
from sumbook.experiments.chapter.session import Session
from sumbook.experiments.records.record import Record, marked
from sumbook.experiments.replication import get_replication
from sumbook.experiments.runs.reader import LABELS, Reader
from sumbook.papers import get_paper

Figure = Callable[[Sequence[Record]], Iterable[Any]]  # see `figures.yours`

CURVES = {
    "summaries": ("perplexity", "train_loss", "bleu"),
    "labels": ("accuracy", "valid_loss", "train_loss"),
}
OUTPUT_COLUMNS = 3
OUTPUT_ROWS = 10
LONGEST_TEXT = 500  # characters
YOURS = "Your runs."
TITLE = HTML('<h2 id="your-results">Your results</h2>')
THE_BOOK = HTML(
    "<h2>The book's chapter</h2><p>From here on, the scores, verdicts and figures are the book's "
    "own, except under “Your run”.</p>"
)


class Report:
    def __init__(self, session: Session):
        """A smoke run is no result, so it gets no report."""
        self.session = session
        self.paper, self.scale = get_replication(session.paper.chapter), session.parameters.scale
        self.top = DisplayHandle()
        if self.scale != "smoke":
            waiting = Sentence("They will appear here once the cell under “Your run” has finished.")
            self.top.display(Blocks([TITLE, waiting, THE_BOOK]))

    def introduction(self) -> Sentence:
        """The paragraph above the cell that trains."""
        if self.scale == "smoke":
            this_time = (
                "Here that is a smoke run of a few seconds, which proves the code and nothing "
                "more. At any larger scale, the notebook opens with a report on your results."
            )
        else:
            this_time = f"Here that is your run at scale {self.scale}, reported at the top."
        return Sentence(
            "The next cell trains and scores whatever the chapter's parameters ask for, with the "
            f"build function defined above. {this_time}"
        )

    def fill(self, *figures: Figure) -> Blocks:
        """Write the report on what the session ran, and return its scores."""
        chapter, records = self.paper.chapter, self.session.records
        if self.scale == "smoke":
            return Blocks([results_table(chapter, records)])

        scores = your_scores(chapter, records)
        self.top.update(Blocks([TITLE, scores, THE_BOOK]))  # the rest takes a while
        self.top.update(Blocks([TITLE, scores, *self._details(figures), THE_BOOK]))
        return Blocks([scores, HTML('<p><a href="#your-results">The whole report</a></p>')])

    def _details(self, figures: Sequence[Figure]) -> Iterator[Any]:
        paper, records = self.paper, marked(self.session.records)
        runs = [record for record in records if record.run.seed == records[0].run.seed]
        runs.sort(key=lambda record: paper.base_of(record.run.variant) != paper.headline)
        networks = [record for record in runs if record.run.kind == "neural"]

        yield your_differences(paper.chapter, records)
        if networks:
            yield Heading("Training")
            caption = YOURS
            if all(len(record.run.curve) == 1 for record in networks):
                caption += " Each was validated once: for a curve, set a smaller validate_every."
            yield training_curves(paper.chapter, records, show=CURVES[paper.task], caption=caption)
            yield labelled(YOURS, cost_table(paper.chapter, records))
        if writing := [record for record in runs if record.outputs()]:
            yield Heading("Outputs")
            yield outputs_table(writing[:OUTPUT_COLUMNS])
        from_our_parts = [run for run in networks if run.run.variant not in paper.pretrained]
        if drawn := list(_drawn(figures, from_our_parts)):
            yield Heading("Inside your model")
            yield from drawn
        if paper.claims:
            yield Heading("The claims that your runs can judge")
            yield your_claims(paper.chapter, records)
        yield Heading("How to cite your runs")
        yield your_citation(paper.chapter, records)


def _drawn(figures: Sequence[Figure], runs: Sequence[Record]) -> Iterator[Any]:
    """A figure reaches into a model, which the reader may have changed in any way. One that fails
    says so, and does not cost them the rest of the report."""
    for figure in figures:
        try:
            yield from figure(runs)
        except Exception as error:
            yield Sentence(f"The figure “{figure.__name__}” could not be drawn: {error!r}")


def outputs_table(runs: Sequence[Record]) -> Table:
    """A column for each run. The rows are at even steps through the split, so nobody chose them."""
    first = runs[0].run
    task = get_paper(first.chapter).task
    test = load_split(first.corpus, "test", task).rows
    count = min(OUTPUT_ROWS, len(test))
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
