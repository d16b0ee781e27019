import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from sumbook import paths
from sumbook.cli import main
from sumbook.display.chapter.webpage import webpage
from sumbook.papers import chapters


def page_of(*cells):
    return webpage(new_notebook(cells=list(cells)), "<title>")


def test_what_a_cell_printed_stays_text_and_hidden_cells_stay_hidden():
    printed = [
        new_output("stream", name="stdout", text="<script>out</script>"),
        new_output("stream", name="stderr", text="epoch 1"),
    ]
    page = page_of(
        new_code_cell("secret", outputs=printed, metadata={"tags": ["remove-input"]}),
        new_code_cell("form", metadata={"tags": ["remove-cell"]}),
    )
    assert "&lt;script&gt;out" in page and "<script>" not in page
    assert not re.search(r"\b(secret|form|epoch)\b", page)


def test_only_links_that_work_in_a_lone_file_are_kept():
    page = page_of(new_markdown_cell("## The end\n[a](#the-end) [b](../guide/run.md)"))
    assert re.findall(r'(?:href|id)="(.*?)"', page) == ["the-end", "#the-end"]


@pytest.mark.parametrize("chapter", chapters())
def test_every_formula_of_a_chapter_becomes_mathml(chapter):
    notebook = nbformat.read(paths.CHAPTERS / f"{chapter}.ipynb", as_version=4)
    page = page_of(*(cell for cell in notebook.cells if cell.cell_type == "markdown"))
    assert "<math" in page
    assert re.findall(r"\\\w+|\$|>&<", page) == []


def test_the_command_makes_a_page_of_an_executed_notebook_and_spares_other_files(tmp_path, capsys):
    file, page = tmp_path / "out.ipynb", tmp_path / "out.html"
    cell = new_code_cell("", outputs=[new_output("stream", name="stdout", text="ROUGE-1 25")])
    nbformat.write(new_notebook(cells=[cell]), file)
    assert main(["page", str(file)]) == main(["page", str(file)]) == 0
    assert "ROUGE-1 25" in page.read_text()

    page.write_text("mine")
    assert main(["page", str(file)]) == 2 and page.read_text() == "mine"
    assert "Move it first" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        *((text, "not a notebook") for text in (b"", b"[]", b"{}", b"\xff", b'{"nbformat": 4}')),
        (
            b'{"nbformat": 4.0, "nbformat_minor": 5.0, "metadata": {}, "cells": []}',
            "not a notebook",
        ),
        ((paths.CHAPTERS / "primer.ipynb").read_bytes(), "Run it and save it"),
    ],
    ids=range(7),
)
def test_the_command_refuses_what_is_no_executed_notebook(content, message, tmp_path, capsys):
    (file := tmp_path / "out.ipynb").write_bytes(content)
    assert main(["page", str(file)]) == 2 and message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [file]
