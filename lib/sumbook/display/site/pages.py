"""The pages that _toc.yml lists, and the one that `sumbook build --results` adds."""

import re
import shutil
from pathlib import Path

import nbformat
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from sphinx_external_toc.parsing import parse_toc_yaml

from sumbook.experiments.records.record import RECORD, ROWS, own_records
from sumbook.papers import get_paper

YOUR_PAGE = "book/your-results"
YOUR_TEXT = """\
# Your results

These are your runs, beside the book's. They also stand in the chapters' tables of scores, marked \
"Yours". Every verdict and sentence on the other pages rests on the book's runs alone."""
YOUR_CODE = """\
from sumbook.display.published import yours_in_build
from sumbook.display.yours import your_results

your_results(yours_in_build())"""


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


def add_your_page(stage: Path, results: Path, folder: Path) -> Path:
    """Put the page into the staged book, after the front page, and copy the records to `folder`.
    So every page shows the same runs, even if more end during the build."""
    for record in own_records(results):
        get_paper(record.run.chapter)  # these two fail now, and not in the middle of the build
        record.measures(next(iter(record.splits)))
        (folder / record.id).mkdir(parents=True)
        for name in (RECORD, ROWS):
            shutil.copyfile(record.folder / name, folder / record.id / name)

    cells = [
        new_markdown_cell(YOUR_TEXT),
        new_code_cell(YOUR_CODE, metadata={"tags": ["remove-input"]}),
    ]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, stage / f"{YOUR_PAGE}.ipynb")

    contents = yaml.safe_load((stage / "_toc.yml").read_text("utf-8"))
    contents["parts"].insert(0, {"caption": "Yours", "chapters": [{"file": YOUR_PAGE}]})
    (stage / "_toc.yml").write_text(yaml.safe_dump(contents, sort_keys=False), "utf-8")
    return folder
