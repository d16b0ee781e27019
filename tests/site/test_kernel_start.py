"""The build tries a notebook again only if its kernel never started."""

from subprocess import CompletedProcess

import nbformat
import pytest

from sumbook.display.site import notebooks


@pytest.mark.parametrize(
    ("first", "fails"),
    [
        ("Traceback\nRuntimeError: Kernel didn't respond in 60 seconds", False),
        ("Traceback\nRuntimeError: Kernel died before replying to kernel_info", False),
        ("Traceback\nZeroDivisionError: division by zero", True),
    ],
)
def test_a_second_try(first, fails, tmp_path, monkeypatch):
    tries = iter([CompletedProcess([], 1, first), CompletedProcess([], 0, "")])
    monkeypatch.setattr(notebooks, "run_quietly", lambda *_: next(tries))
    nbformat.write(nbformat.v4.new_notebook(), tmp_path / "page.ipynb")
    assert bool(notebooks.execute(tmp_path, "page.ipynb", tmp_path, {})) == fails
