"""What the build hands out for a lab."""

import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_output

from sumbook.display.site.address import Address
from sumbook.display.site.downloads import add_buttons
from sumbook.display.site.labs import hand_out

from tests.labs.solutions import LABS, secrets

WHEEL = "sumbook-1.0-py3-none-any.whl"
ADDRESS = Address("https://github.com/us/book", "main", "https://us.github.io/book")


@pytest.fixture(params=LABS, ids=lambda file: file.stem)
def handed_out(request, tmp_path):
    """The source, as if executed, and the download and the page that come of it."""
    name, source = f"book/labs/{request.param.name}", nbformat.read(request.param, as_version=4)
    for cell in source.cells:
        if cell.cell_type == "code":
            cell.outputs = [new_output("stream", text=cell.id)]
    (tmp_path / Path(name).parent).mkdir(parents=True)
    nbformat.write(source, tmp_path / name)
    download = hand_out(tmp_path, name, ADDRESS, WHEEL)
    add_buttons(tmp_path, name, ADDRESS, WHEEL)
    return source, download, nbformat.read(tmp_path / name, as_version=4)


def text_of(notebook):
    return "\n".join(cell.source for cell in notebook.cells)


def test_no_lab_s_download_or_page_holds_a_line_of_any_solution(handed_out):
    source, download, page = handed_out
    assert sum(line in text_of(source) for line in secrets()) >= 6
    for notebook in download, page:
        assert [line for line in secrets() if line in text_of(notebook)] == []
        stubs = re.findall(r"(?m)^    raise NotImplementedError\(\)", text_of(notebook))
        assert len(stubs) == text_of(source).count("BEGIN SOLUTION")


def test_the_download_installs_first_and_has_no_outputs(handed_out):
    _, download, _ = handed_out
    nbformat.validate(download)
    assert WHEEL in download.cells[0].source and "](../" not in text_of(download)
    assert not any(cell.get("outputs") for cell in download.cells)
    assert text_of(download).count("YOUR ANSWER HERE") == 2


def test_the_page_shows_no_check_as_passed_and_does_not_open_the_source_in_binder(handed_out):
    *_, page = handed_out
    for cell in (cell for cell in page.cells if cell.cell_type == "code"):
        given = "@check" not in cell.source and "YOUR CODE HERE" not in cell.source
        assert [output.text for output in cell.outputs] == [cell.id] * given
    assert "Open in Colab" in text_of(page) and "binder" not in text_of(page).lower()
