"""Folding what a solution prints, so that "Run all" gives no exercise away."""

import html
import io
from contextlib import ExitStack, redirect_stdout
from functools import cache

from IPython import get_ipython
from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult
from IPython.display import HTML, display

from sumbook.display.blocks import html_block

SOLUTION = "# @title Solution"  # how each begins: a kernel is not told of a cell's tags


@cache  # once in a kernel
def fold_answers() -> None:
    """Jupyter unfolds a cell's output whenever it runs, so the output brings a fold of its own."""
    printed, capture = io.StringIO(), ExitStack()

    def before(cell: ExecutionInfo) -> None:
        if (cell.raw_cell or "").startswith(SOLUTION):
            capture.enter_context(redirect_stdout(printed))

    def after(result: ExecutionResult) -> None:
        capture.close()
        if answer := html.escape(printed.getvalue()):
            fold = f"<details><summary>Show the answer</summary><pre>{answer}</pre></details>"
            display(HTML(html_block(fold)))
        printed.seek(0)
        printed.truncate()

    events = get_ipython().events
    events.register("pre_run_cell", before)
    events.register("post_run_cell", after)
