"""A Sphinx extension that shows a chapter's parameters and set-up as one folded cell.

Only the page changes. The notebook that a reader downloads keeps its cells apart, for papermill.
"""

import json
from itertools import groupby
from typing import Any

from sphinx.application import Sphinx

FOLDED = {
    "tags": ["hide-input"],
    "mystnb": {
        "code_prompt_show": "Show the parameters and set-up",
        "code_prompt_hide": "Hide the parameters and set-up",
    },
}


def is_silent_code(cell: dict[str, Any]) -> bool:
    return cell["cell_type"] == "code" and not cell["outputs"]


def fold(app: Sphinx, page: str, source: list[str]) -> None:
    if not str(app.env.doc2path(page)).endswith(".ipynb"):
        return
    notebook, cells = json.loads(source[0]), []
    for silent, group in groupby(notebook["cells"], is_silent_code):
        run = list(group)
        if silent and any("parameters" in cell["metadata"].get("tags", []) for cell in run):
            code = "\n\n".join("".join(cell["source"]) for cell in run)
            run = [run[0] | {"source": code, "metadata": FOLDED}]
        cells += run
    source[0] = json.dumps(notebook | {"cells": cells})


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", fold)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
