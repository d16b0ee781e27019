"""From a lab's one source to the student's copy, and to its page. Neither holds a solution."""

from copy import deepcopy
from pathlib import Path

import nbformat

from sumbook.display.site import downloads
from sumbook.display.site.address import Address


def is_lab(name: str) -> bool:
    return Path(name).parent.name == "labs"


def student_copy(source: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """By the steps of `nbgrader generate_assignment`, but for those that need a course."""
    from nbgrader import preprocessors as steps  # it takes seconds, and few builds have a lab

    notebook = deepcopy(source)
    for step in (
        steps.LockCells,
        steps.ClearSolutions,
        steps.ClearOutput,
        steps.ClearHiddenTests,
        steps.ClearMarkScheme,
        steps.ComputeChecksums,
        steps.CheckCellMetadata,
    ):
        notebook, _ = step().preprocess(notebook, {})
    return notebook


def page_of(student: nbformat.NotebookNode, solved: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """The student's copy with its checks folded, and with what the given cells show once it is
    solved. A page has no use for the places of written answers."""
    cells = []
    for cell, done in zip(deepcopy(student).cells, solved.cells, strict=True):
        role = cell.metadata.get("nbgrader", {})
        if cell.cell_type == "markdown" and role.get("solution"):
            continue
        if role.get("grade"):
            prompts = {"code_prompt_show": "Show the check", "code_prompt_hide": "Hide the check"}
            cell.metadata.update(tags=["hide-cell"], mystnb=prompts)
            cell.source = cell.source.partition("\n")[2]  # the first line is for Colab
        elif cell.cell_type == "code" and not role.get("solution"):
            cell.outputs = done.outputs
        cells.append(cell)
    return nbformat.v4.new_notebook(cells=cells, metadata=student.metadata)


def hand_out(stage: Path, name: str, address: Address, wheel: str) -> nbformat.NotebookNode:
    """Replace the staged lab, which has been executed, by its page. Return its download."""
    solved = nbformat.read(stage / name, as_version=4)
    student = student_copy(solved)
    nbformat.write(student, stage / name)
    download = downloads.standalone(stage, name, address, wheel)
    nbformat.write(page_of(student, solved), stage / name)
    return download
