"""The report with which an executed chapter opens."""

import html
import json
import re

import nbformat
import papermill
import pytest

from sumbook import paths
from sumbook.corpora.store import SAMPLE, load_split
from sumbook.display.chapter import report
from sumbook.display.chapter.session import start
from sumbook.display.chapter.webpage import webpage
from sumbook.display.interactive import Interactive
from sumbook.display.pages.chopra2016 import your_positions
from sumbook.display.pages.nallapati2016 import your_sentences, your_switch
from sumbook.display.pages.rush2015 import your_four_encoders
from sumbook.display.tables.costs import cost_table
from sumbook.experiments.records.record import load_records
from sumbook.experiments.replication import get_replication
from sumbook.papers import chapters

SCORE = re.compile(r"\d+\.\d\d")
SMALL = "embedding=8,examples=80,batch_size=20,valid_rows=6"
BRIEF = {"summaries": SMALL, "labels": "epochs=1,min_count=1,word2vec_size=4,word2vec_epochs=1"}
TEST_ROWS = 12
NARROW = """
from sumbook.papers import chopra2016

def build(recipe, vocabulary):
    return chopra2016.build(recipe.changed({"kernel": 3}), vocabulary)
"""


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Copies some of the sample, as a corpus of a user's own: a run on the sample is no result."""
    monkeypatch.setenv("SUMBOOK_DATA", str(tmp_path / "data"))

    def add(task, name="mine", first_test_row=0):
        folder = tmp_path / "data" / name
        folder.mkdir(parents=True)
        kept = {"train": slice(60), "valid": slice(10), "test": slice(first_test_row, TEST_ROWS)}
        for split, rows in kept.items():
            lines = map(json.dumps, load_split(SAMPLE, split, task).rows[rows])
            (folder / f"{split}.jsonl").write_text("\n".join(lines) + "\n")
        return name

    return add


def text_of(page):
    page = re.sub(r"<(script|style).*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


def shortened(notebook):
    """The chapter without the book's tables and figures below the report, which take time."""
    start = next(i for i, cell in enumerate(notebook.cells) if "Report(session" in cell.source)
    needed = ("def build(", "report.")
    later = notebook.cells[start + 1 :]
    notebook.cells[start + 1 :] = [
        cell
        for cell in later
        if cell.cell_type == "markdown" or any(part in cell.source for part in needed)
    ]
    return notebook


@pytest.mark.parametrize("chapter", chapters())
def test_the_first_score_of_an_executed_chapter_is_the_run_s_own(chapter, corpus, tmp_path):
    paper = get_replication(chapter)
    notebook = shortened(nbformat.read(paths.CHAPTERS / f"{chapter}.ipynb", as_version=4))
    parameters = {
        "scale": "cpu",
        "corpus": corpus(paper.task),
        "variants": paper.headline,
        "device": "cpu",
        "overrides": BRIEF[paper.task],
        "output_dir": str(tmp_path / "runs"),
    }
    papermill.execute_notebook(notebook, tmp_path / "out.ipynb", parameters, progress_bar=False)

    saved = nbformat.read(tmp_path / "out.ipynb", as_version=4)
    outputs = [output for cell in saved.cells for output in cell.get("outputs", [])]
    opening = next(output.data["text/html"] for output in outputs if "data" in output)
    (record,) = load_records(tmp_path / "runs")
    own = f"{record.scores['test'][paper.main_metrics[0]].score:.2f}"
    assert SCORE.search(text_of(opening))[0] == own
    assert "<img" in opening and 'class="sb-figure"' in opening
    assert "could not be drawn" not in opening
    assert record.id in text_of(opening).partition("How to cite your runs")[2]

    whole = text_of(webpage(saved, chapter))
    assert SCORE.search(whole)[0] == own
    assert "Here that is your run at scale cpu" in whole and " object>" not in whole
    assert "smoke run" not in whole and "smoke model" not in whole


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives a session's records and the last thing that its report put at the top."""
    shown = []

    class Top:
        display = update = staticmethod(shown.append)

    monkeypatch.setattr(report, "DisplayHandle", Top)
    folders = (tmp_path / f"runs{i}" for i in range(9))

    def go(figures=(), build=None, **given):
        usual = {"scale": "cpu", "device": "cpu", "overrides": SMALL, "output_dir": next(folders)}
        session = start(given.pop("chapter", "chopra2016"), usual | given)
        written = report.Report(session)
        records = session.run(build)
        written.fill(*figures)
        return records, shown[-1] if shown else None

    return go


def table(blocks, column):
    return next(block for block in blocks if column in getattr(block, "columns", ()))


def test_each_output_stands_beside_its_own_row_s_reference(corpus, run):
    name = corpus("summaries")
    (lstm, elman, *_), blocks = run(corpus=name, variants="ras-lstm,ras-elman", seeds="1,2")
    rows = load_split(name, "test").rows
    shown = table(blocks, "Reference")
    assert shown.columns[2:] == ["Your ras-elman", "Your ras-lstm"]
    every = [
        (row["source"], row["targets"][0], *written)
        for row, *written in zip(rows, elman.outputs(), lstm.outputs())
    ]
    lines = {tuple(row.values()) for row in shown.rows}
    assert len(lines) == 10 and lines <= set(every)
    assert table(blocks, "Difference").rows and "LSTM" in str(table(blocks, "Verdict"))


@pytest.mark.parametrize(
    ("chapter", "variants", "figure", "more"),
    [
        ("rush2015", "nnlm,bow,conv,abs", your_four_encoders, ""),
        ("chopra2016", "ras-elman,ras-elman-nopos", your_positions, ""),
        ("nallapati2016", "words-lvt2k-hieratt", your_sentences, ",sentences=2"),
        ("nallapati2016", "words-lvt2k,words-lvt2k-ptr", your_switch, ""),
    ],
)
def test_a_figure_that_needs_certain_variants_is_drawn_from_them(
    chapter, variants, figure, more, corpus, run
):
    given = {"chapter": chapter, "variants": variants, "overrides": SMALL + more}
    records, blocks = run(figures=[figure], corpus=corpus("summaries"), **given)
    (drawn,) = [block for block in blocks if isinstance(block, Interactive)]
    assert drawn.caption.startswith("From your")
    if figure is your_switch:
        assert "words-lvt2k-ptr" in drawn.caption
    else:
        assert trained_as(records) in drawn.caption
    assert list(figure(records[:-1])) == []


def trained_as(records):
    """The book's own stored figures name another corpus."""
    (place,) = {f"scale {record.run.scale} on {record.run.corpus}" for record in records}
    return place


def test_a_model_that_writes_nothing_is_reported_and_a_broken_figure_costs_nothing(corpus, run):
    def broken(runs):
        raise KeyError("no such part")

    given = {"chapter": "rush2015", "corpus": corpus("summaries"), "variants": "nnlm"}
    (record,), blocks = run(figures=[broken], **given)
    (row,) = table(blocks, "Perplexity").rows
    assert row["Perplexity"] == record.scores["test"]["perplexity"]
    assert "no such part" in repr(blocks) and table(blocks, "Parameters").rows


def test_a_model_of_the_reader_s_own_gets_the_whole_report(corpus, run, tmp_path, monkeypatch):
    (tmp_path / "narrow.py").write_text(NARROW)
    monkeypatch.syspath_prepend(tmp_path)
    from narrow import build

    given = {"corpus": corpus("summaries"), "variants": "ras-elman,ras-elman-nopos"}
    records, blocks = run(figures=[your_positions], build=build, **given)
    assert all(record.run.code for record in records) and table(blocks, "Reference").rows
    (drawn,) = [block for block in blocks if isinstance(block, Interactive)]
    assert trained_as(records) in drawn.caption and "<img" in blocks._repr_html_()


def test_only_the_published_records_are_called_the_book_s(corpus, run):
    records, _ = run(corpus=corpus("summaries"), variants="ras-elman")
    assert cost_table("chopra2016").caption.startswith("The book's runs.")
    assert "book" not in cost_table("chopra2016", records).caption


def test_a_smoke_run_gets_no_report(run):
    assert run(scale="smoke", variants="ras-elman")[1] is None
