"""The closing chapter's tables. Its own cells make them, so they are the ones on its page."""

import ast
from typing import Any

import nbformat
from mdit_py_plugins.anchors.index import slugify

from sumbook.display.tables.table import Table, together
from sumbook.errors import UserError, choose
from sumbook.paths import BOOK


def closing_tables(section: str | None) -> Table:
    """Those under one heading, which is named as in the page's address."""
    cells: dict[str, list[str]] = {"": []}
    for cell in nbformat.read(BOOK / "chapters/comparison.ipynb", as_version=4).cells:
        if cell.cell_type == "markdown":
            headings = (line for line in cell.source.splitlines() if line.startswith("## "))
            cells |= {slugify(heading[3:]): [] for heading in headings}
        elif "check" not in cell.metadata.get("tags", []):
            cells[next(reversed(cells))].append(cell.source)
    sections = [name for name, code in cells.items() if name and code]
    if not section:
        raise UserError(f"Add --section, with one of: {', '.join(sections)}.")
    wanted = choose("section", section, sections)

    names: dict[str, Any] = {}
    shown = []
    for heading in list(cells)[: list(cells).index(wanted) + 1]:
        for statement in ast.parse("\n".join(cells[heading])).body:
            if not isinstance(statement, ast.Expr):
                exec(ast.unparse(statement), names)
            elif heading == wanted:  # what earlier sections show is slow to make, and not needed
                shown.append(eval(ast.unparse(statement), names))
    if not (tables := [each for each in shown if isinstance(each, Table)]):
        raise UserError(f"The section {wanted} has no table.")
    return together(tables)
