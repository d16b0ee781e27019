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

    earlier = [code for name in list(cells)[: list(cells).index(wanted)] for code in cells[name]]
    names: dict[str, Any] = {}
    shown = []
    for statement in _with_needs(cells[wanted], earlier):
        run = eval if isinstance(statement, ast.Expr) else exec
        shown.append(run(ast.unparse(statement), names))
    if not (tables := [each for each in shown if isinstance(each, Table)]):
        raise UserError(f"The section {wanted} has no table.")
    return together(tables)


def _with_needs(cells: list[str], earlier: list[str]) -> list[ast.stmt]:
    """The cells' statements, after the earlier imports, and the assignments that they use."""

    def names(nodes: list[Any]) -> set[str]:
        return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}

    kept = ast.parse("\n".join(cells)).body
    for statement in reversed(ast.parse("\n".join(earlier)).body):
        unused = isinstance(statement, ast.Assign) and not names(statement.targets) & names(kept)
        if not (unused or isinstance(statement, ast.Expr)):
            kept.insert(0, statement)
    return kept
