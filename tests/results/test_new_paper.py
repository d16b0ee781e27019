"""A further paper takes its three files and an entry in the bibliography, and no other change."""

import os
import shutil
import subprocess
import sys

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from sumbook.experiments.chapter.parameters import DEFAULTS
from sumbook.experiments.records.publish import publish
from sumbook.paths import BOOK
from sumbook.scoring.signature import TestSet

MODEL = """
from sumbook.nn.recurrent_encoders import StackedLSTMEncoder
from sumbook.nn.stacked_decoder import StackedLSTMDecoder
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.papers.word_tables import Tables


class Recipe(SummarizerRecipe):
    layers: int = 1


def build(recipe, vocabulary):
    tables, every = Tables(recipe, vocabulary), slice(None)
    sizes = recipe.embedding, 8, recipe.layers, recipe.dropout
    decoder = StackedLSTMDecoder(tables.target(), *sizes, every, every)
    return tables.assemble(StackedLSTMEncoder(*sizes), decoder)
"""
DATA = """
name = "Doe 2030"
citation = "doe2030deep"
headline = "deep"
main_systems = ["deep"]
main_metrics = ["rouge1", "rouge2", "rougeL"]
default_corpora = { cpu = "gigaword-35k", gpu = "gigaword-35k", paper = "gigaword" }
judged_on = ["gigaword-35k"]
corpora = { gigaword-35k = "a part of the paper's pairs" }
variants = { deep = { layers = 2 }, shallow = {} }
names = { deep = "Two layers", shallow = "One layer" }
systems = { deep = { variant = "deep" }, shallow = { variant = "shallow" } }
recipe = { embedding = 8, min_count = 1, beam = 1, min_length = 3, max_length = 5 }
scales = { smoke = { examples = 64, test_rows = 5 }, cpu = {}, gpu = {}, paper = {} }

[[claims]]
number = 1
text = "A second layer helps."
checks = ["deep.test.rouge1 - shallow.test.rouge1 > 0"]
"""
USE = """
import contextlib, io, shutil
from pathlib import Path
import nbformat
from sumbook.cli import main
from sumbook.display.browser import try_it
from sumbook.display.pages.index import AllClaims

def sumbook(line):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main(line.split()) == 0, line
    return out.getvalue()

sumbook("run doe2030 -p variants deep")
(model,) = Path("runs").rglob("model")
shutil.copytree(model, "book/weights/doe2030")
Path("story.txt").write_text("Heavy rain closed the main harbour of the city on Monday.")
assert len(sumbook("summarize story.txt --model doe2030").split()) >= 3
cited = sumbook("cite doe2030")
assert "Two layers (deep) scores 30.00" in cited and "@misc{doe2030deep" in cited
assert "| held |" in sumbook("export doe2030 --table claims")
assert "Doe: Two layers" in sumbook("export")
assert "10.00" in sumbook("compare doe2030:shallow doe2030:deep")
assert "doe2030/cpu/gigaword-35k/deep/seed2" in sumbook("campaign --chapter doe2030 --dry-run")
assert 'data-models="doe2030"' in try_it("doe2030").data
assert "chapters/doe2030.html#claim-1" in AllClaims()._repr_html_()

from IPython.core.interactiveshell import InteractiveShell

shell, page = InteractiveShell.instance(), ""
for cell in nbformat.read("book/chapters/comparison.ipynb", 4).cells:
    # A page's checks hold its prose to the book's records, which this copy lacks.
    if cell.cell_type == "code" and "check" not in cell.metadata.tags:
        (ran := shell.run_cell(cell.source)).raise_error()
        page += shell.display_formatter.format(ran.result)[0].get("text/html", "")
for part in ("Doe: One layer", 'href="doe2030.html#claim-1"', 'data-models="doe2030"', "Doe 2030"):
    assert part in page, part
"""


def test_a_new_paper_reaches_the_commands_the_closing_chapter_and_the_box(make_record, tmp_path):
    root = tmp_path / "checkout"
    shutil.copytree(BOOK.parent / "lib", root / "lib")
    shutil.copytree(BOOK, root / "book", ignore=shutil.ignore_patterns("results", "weights"))
    (root / "lib/sumbook/papers/doe2030.py").write_text(MODEL)
    (root / "lib/sumbook/papers/doe2030.toml").write_text(DATA)
    parameters = "\n".join(f"{name} = {value!r}" for name, value in DEFAULTS.items())
    start = (
        "from sumbook.display.chapter.session import start\nsession = start('doe2030', globals())"
    )
    cells = [
        new_markdown_cell("# Doe 2030"),
        new_code_cell(parameters, metadata={"tags": ["parameters"]}),
        new_code_cell(start),
        new_code_cell("records = session.run()"),
    ]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, root / "book/chapters/doe2030.ipynb")
    with (root / "book/refs.bib").open("a") as bibliography:
        bibliography.write("\n@misc{doe2030deep,\n  title = {Deeper},\n  year = {2030}\n}\n")

    data = {"train": TestSet("gigaword-35k", "train", 35_061, "0" * 64)}
    for variant, score in {"deep": 30, "shallow": 20}.items():
        scores = dict.fromkeys(["rouge1", "rouge2", "rougeL"], score)
        record = make_record(variant, scores, scores, chapter="doe2030", data=data)
        publish([record.folder], root=root / "book/results")

    done = subprocess.run(
        [sys.executable, "-c", USE],
        cwd=root,
        env={**os.environ, "PYTHONPATH": str(root / "lib")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
