"""The guide's page on trying an idea. A shell line that fails would not fail the book's build."""

import os
import sysconfig

import papermill
from safetensors.torch import load_file

from sumbook.experiments.records.record import read_record
from sumbook.paths import BOOK


def test_coverage_trains_from_a_warm_start_and_ends_in_a_latex_table(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    page = papermill.execute_notebook(BOOK / "guide/new-idea.ipynb", None, cwd=tmp_path)
    printed = {
        cell.source: "".join(output["text"] for output in cell.outputs)
        for cell in page.cells
        if cell.cell_type == "code" and ("!cd " in cell.source or "!sumbook " in cell.source)
    }
    (table,) = (text for line, text in printed.items() if "--format latex" in line)
    (searched,) = (text for line, text in printed.items() if "--search" in line)
    assert "rouge1" in searched
    assert r"\end{tabular}" in table and "control" in table

    (folder,) = tmp_path.glob("runs/*/coverage")
    run = read_record(folder).run
    assert run.overrides["coverage_weight"] == 0.5 and "started_from" in run.notes
    assert load_file(folder / "model/weights.safetensors")["decoder.w_c"].any()
