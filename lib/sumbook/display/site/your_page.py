"""The page that `sumbook build --results` adds to the site."""

import shutil
from pathlib import Path

import nbformat
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from sumbook.experiments.records.record import RECORD, ROWS, own_records
from sumbook.papers import get_paper

PAGE = "book/your-results"
TEXT = """\
# Your results

These are your runs, beside the book's. They also stand in the chapters' tables of scores, marked \
"Yours". Every verdict and sentence on the other pages rests on the book's runs alone."""
CODE = """\
from sumbook.display.published import yours_in_build
from sumbook.display.yours import your_results

your_results(yours_in_build())"""


def add(stage: Path, results: Path, folder: Path) -> Path:
    """Put the page into the staged book, after the front page, and copy the records to `folder`.
    So every page shows the same runs, even if more end during the build."""
    for record in own_records(results):
        get_paper(record.run.chapter)  # these two fail now, and not in the middle of the build
        record.measures(next(iter(record.splits)))
        (folder / record.id).mkdir(parents=True)
        for name in (RECORD, ROWS):
            shutil.copyfile(record.folder / name, folder / record.id / name)

    cells = [new_markdown_cell(TEXT), new_code_cell(CODE, metadata={"tags": ["remove-input"]})]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, stage / f"{PAGE}.ipynb")

    contents = yaml.safe_load((stage / "_toc.yml").read_text("utf-8"))
    contents["parts"].insert(0, {"caption": "Yours", "chapters": [{"file": PAGE}]})
    (stage / "_toc.yml").write_text(yaml.safe_dump(contents, sort_keys=False), "utf-8")
    return folder
