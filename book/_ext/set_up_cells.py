"""A Sphinx extension that shows a chapter's parameters and set-up as one folded cell, which
the search leaves out, as it does the tables' boxes of CSV and LaTeX.

Only the page changes. The notebook that a reader downloads keeps its cells apart, for papermill.
"""

import json
import re
from itertools import groupby
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

FOLDED = {
    "tags": ["hide-input", "set-up"],
    "mystnb": {
        "code_prompt_show": "Show the parameters and set-up",
        "code_prompt_hide": "Hide the parameters and set-up",
    },
}
COLAB_TITLE = re.compile(r"(?m)^# @title .*\n")
TO_TAKE_AWAY = re.compile(r'(?s)<details class="sumbook-cite">.*?</details>')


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
            code = COLAB_TITLE.sub("", code)
            run = [run[0] | {"source": code, "metadata": FOLDED}]
        cells += run
    source[0] = json.dumps(notebook | {"cells": cells})


def keep_out_of_search(app: Sphinx) -> None:
    """Sphinx 7 has no way to mark a part of a page, so its index gets a copy without that part."""
    index_page = app.builder.index_page

    def index_without_set_up(page: str, tree: nodes.document, title: str) -> None:
        tree = tree.deepcopy()
        for cell in list(tree.findall(nodes.container)):
            if "tag_set-up" in cell["classes"]:
                cell.parent.remove(cell)
        for raw in tree.findall(nodes.raw):
            raw[:] = [nodes.Text(TO_TAKE_AWAY.sub("", raw.astext()))]
        index_page(page, tree, title)

    app.builder.index_page = index_without_set_up


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", keep_out_of_search)
    app.connect("source-read", fold)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
