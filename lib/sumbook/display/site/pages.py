"""The pages that _toc.yml lists, and their sources."""

import re
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook
from sphinx_external_toc.parsing import parse_toc_yaml


def table_of_contents(root: Path) -> list[str]:
    """Each page's path from `root`, without its suffix."""
    return [re.sub(r"\.(md|ipynb)$", "", page) for page in parse_toc_yaml(root / "_toc.yml")]


def source_of(root: Path, page: str) -> Path | None:
    files = (root / f"{page}{suffix}" for suffix in (".ipynb", ".md"))
    return next((file for file in files if file.is_file()), None)


def reduce_to_outline(stage: Path, page: str) -> None:
    """Leave only what other pages link to: headings, labels and the bibliography."""
    source = source_of(stage, page)
    text = source.read_text("utf-8") if source else f"# {Path(page).name}"
    if "```{bibliography}" in text:
        return
    # A link may give a page's suffix, and a chapter that is not yet written will be a notebook.
    target = source or stage / f"{page}{'.ipynb' if 'chapters' in Path(page).parts else '.md'}"
    if source and source.suffix == ".ipynb":
        cells = nbformat.reads(text, as_version=4).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1", "", text)  # a comment in code is not a heading
    kept = re.findall(r"(?m)^(?:#+ .+|\(\S+\)=)$", prose)
    outline = "\n\n".join([*kept, "This page was left out of the build.\n"])
    if target.suffix == ".ipynb":
        outline = nbformat.writes(new_notebook(cells=[new_markdown_cell(outline)]))
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(outline, "utf-8")
