"""A Sphinx extension that folds away each cell tagged `solution`, with its output."""

import json

from sphinx.application import Sphinx

FOLDED = {
    "tags": ["hide-cell"],
    "mystnb": {"code_prompt_show": "Show the solution", "code_prompt_hide": "Hide the solution"},
}


def fold(app: Sphinx, page: str, source: list[str]) -> None:
    if not str(app.env.doc2path(page)).endswith(".ipynb"):
        return
    notebook = json.loads(source[0])
    for cell in notebook["cells"]:
        if "solution" in cell["metadata"].get("tags", []):
            _, _, code = "".join(cell["source"]).partition("\n")  # the first line is for Colab
            cell.update(source=code, metadata=FOLDED)
    source[0] = json.dumps(notebook)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", fold)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
