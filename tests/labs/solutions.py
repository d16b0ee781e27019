"""The text that must never reach a student."""

import re
from functools import cache

import nbformat

from sumbook.paths import BOOK

LABS = sorted(BOOK.glob("labs/*.ipynb"))


@cache
def secrets():
    """The longer lines of the solutions, and the start of each written answer."""
    found = []
    for cell in (cell for file in LABS for cell in nbformat.read(file, as_version=4).cells):
        for body in re.findall(r"(?s)BEGIN SOLUTION(.*?)### END", cell.source):
            found += [line.strip() for line in body.splitlines() if len(line.strip()) > 30]
        if cell.cell_type == "markdown" and "nbgrader" in cell.metadata:
            found.append(max(re.findall(r"[\w ,]+", cell.source), key=len))
    return found
