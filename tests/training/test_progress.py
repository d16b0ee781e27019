import io
import sys

import pytest

from sumbook.experiments.runs.progress import progress_bar


class CellStream(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize("in_jupyter", [True, False])
def test_under_papermill_progress_goes_to_the_terminal_not_the_cell(monkeypatch, in_jupyter):
    cell, terminal = CellStream(), io.StringIO()
    monkeypatch.setattr(sys, "stderr", cell)
    monkeypatch.setattr(sys, "__stderr__", terminal)
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    if in_jupyter:
        monkeypatch.setenv("JPY_SESSION_NAME", "chapter.ipynb")
    progress_bar("abs", 10, " examples").close()
    assert ("abs" in cell.getvalue(), "abs" in terminal.getvalue()) == (in_jupyter, not in_jupyter)
