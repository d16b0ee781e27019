"""Every table that can be exported or cited, typeset in a plain article."""

import re
import subprocess
from dataclasses import replace

import pytest

from sumbook.display.judge import agreement_table
from sumbook.display.pages import comparison
from sumbook.display.pages.denil2014 import Extracts
from sumbook.display.tables.costs import cost_table
from sumbook.display.tables.headline import headline_table, summary_table
from sumbook.display.tables.paired import Comparison
from sumbook.display.tables.scores import results_table
from sumbook.display.tables.table import Table
from sumbook.display.tables.tuning import tuning_table
from sumbook.display.verdicts.claims import claims_table, comparisons_table
from sumbook.display.verdicts.scoreboard import Scoreboard
from sumbook.experiments.records.comparable import comparable_runs
from sumbook.experiments.records.contenders import Contender
from sumbook.experiments.records.record import load_records
from sumbook.papers import chapters
from sumbook.scoring.statistics import Interval

FAULTS = r"(?m)^(?:Overfull .*|.*Float too large.*|.*multiply defined.*|! .*)$"


def faults(texts, folder):
    body = "\\clearpage\n".join(texts)
    page = (
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    (folder / "tables.tex").write_text(page, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "tables.tex"]
    subprocess.run(command, cwd=folder, capture_output=True)
    return re.findall(FAULTS, (folder / "tables.log").read_text("latin-1"))


@pytest.fixture(scope="module")
def tables():
    records = load_records()
    found = [headline_table(records), summary_table(records)]
    for chapter in chapters():
        found += [show(chapter, records) for show in (claims_table, comparisons_table, cost_table)]
        found.append(tuning_table(chapter))
    for chapter, corpus, on in sorted(
        {(r.run.chapter, r.run.corpus, r.tested_on) for r in records}
    ):
        found.append(results_table(chapter, records, corpus=corpus, tested_on=on))
    found.append(results_table("rush2015", records, split="valid", metrics=["perplexity"]))
    found += [
        show(records)
        for show in (comparison.leaderboard, comparison.faithfulness, comparison.controls)
    ]
    found += [agreement_table()]
    board, denil = Scoreboard(records), Extracts(records)
    found += [board.tally(), board.tables()]
    found += [denil.verdict_table(), denil.size_table(), denil.method_table()]
    found += [denil.by_correctness(), denil.rationale_table("auc")]
    at = comparable_runs("nallapati2016", records)
    contenders = [Contender.of(system) for system in at.own if system.tested_on == at.corpus]
    found.append(Comparison(at.paper, contenders[:4], at.paper.main_metrics).table())
    named = [replace(each, name=f"τ = {n}, 50% [a_b]") for n, each in enumerate(contenders[:3])]
    found.append(
        Comparison(at.paper, named, [*at.paper.main_metrics, "bleu", "length"]).for_print()
    )
    assert found[-1].latex().count(r"\begin{table}") == 1
    return found


def test_every_table_fits_the_page_and_has_a_label_of_its_own(tables, tmp_path):
    texts = [table.latex() for table in tables]
    assert faults(texts, tmp_path) == []
    labels = re.findall(r"\\label\{(.+)\}", "".join(texts))
    assert len(set(labels)) == "".join(texts).count(r"\begin{table}") > len(chapters())


def test_a_chapter_s_scores_and_the_paper_s_stand_side_by_side():
    headings = re.findall(r"\\toprule\n(.*)", results_table("nallapati2016").latex())
    assert headings and all("ROUGE-1" in line and "Paper R-L" in line for line in headings)


def test_every_table_of_results_can_be_cited(tables):
    def has_a_result(table):
        return any(isinstance(cell, Interval) for row in table.rows for cell in row.values())

    for table in filter(has_a_result, tables):
        assert "Cite this" in table._repr_html_(), table.caption


def test_a_table_too_large_for_a_page_goes_on_in_further_floats(tmp_path):
    cells = {f"Score {n}": Interval(-100 - n, -200, 300) for n in range(14)}
    rows = [{"System": f"row{n}, {'W_' * 30}", **cells} for n in range(60)]
    text = Table("Large.", list(rows[0]), rows, ["A note. " * 50]).latex()
    assert faults([text], tmp_path) == []
    assert all(text.count(f"$-${100 + n}.00") == 60 for n in range(14))


def test_a_minus_sign_has_room(tmp_path):
    assert faults([Table("Gains.", ["A", "B"], [{"A": "a", "B": "-2.40"}]).latex()], tmp_path) == []


def test_the_check_sees_a_table_that_is_too_wide_or_too_tall(tmp_path):
    wide, tall = (
        rf"\begin{{table}}\rule{size}\end{{table}}" for size in ("{6in}{1in}", "{1in}{9in}")
    )
    assert len(faults([wide, tall], tmp_path)) == 2
