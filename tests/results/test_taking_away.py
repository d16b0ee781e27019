"""A table that leaves the book says all that a reader of the copy needs."""

import csv
import io
import re
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from sumbook.cli import main
from sumbook.display.citing import citation
from sumbook.display.pages.comparison import leaderboard
from sumbook.display.stages import PRETRAINING
from sumbook.display.tables.costs import cost_table
from sumbook.display.tables.table import Cite, Table
from sumbook.display.verdicts import claims_table
from sumbook.experiments.durations import duration
from sumbook.experiments.records.record import read_record
from sumbook.experiments.records.systems import group
from sumbook.paths import RESULTS
from sumbook.scoring.statistics import Interval


def published(name):
    return read_record(RESULTS / name / "seed1")


def offered(table, suffix):
    page = BeautifulSoup(table._repr_html_(), "html.parser")
    return page.select_one(f"[data-suffix={suffix}] + div pre").text


def test_any_table_offers_csv_that_a_spreadsheet_does_not_run_beside_its_latex():
    rows = [{"Text": '=HYPERLINK("x")', "Gain": Interval(-0.001, -1, 1)}, {"Text": "a, <b>\nc"}]
    table = Table("Two texts.", ["Text", "Gain"], rows)
    first, second = csv.DictReader(io.StringIO(offered(table, "csv")))
    assert (first["Text"], first["Gain low"]) == ('\'=HYPERLINK("x")', "-1")
    assert (second["Text"], second["Caption"]) == ("a, <b>\nc", "Two texts.")
    assert offered(table, "tex") == table.latex()
    assert "0.00 (-1.00 to 1.00)" in table.text() and "-0.00" not in table.text()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("free2026/cpu/gigaword-35k/two-stage", "first trained on 320,000 examples of highlights"),
        ("free2026/cpu/gigaword-35k/t5-small", "pretrained on web text"),
        ("rush2015/cpu/gigaword-35k/abs-plus", "tuned on duc2003"),
    ],
)
def test_every_form_of_a_table_and_a_citation_name_all_the_training_data(name, words, capsys):
    record = published(name)
    table = Table("On Gigaword.", ["A"], [{"A": "b"}], cite=Cite.of(group([record]), "test"))
    assert main(["cite", record.id]) == 0
    forms = [table.text(), table.markdown(), table.csv(), table.latex().replace("\\%", "%")]
    forms += [BeautifulSoup(table._repr_html_(), "html.parser").p.text, capsys.readouterr().out]
    for text in forms:
        assert words in " ".join(text.split()) and "1% of the paper" in " ".join(text.split())
    assert replace(table, caption="On gigaword-35k (a sample).").csv().count("gigaword-35k") == 1


def test_a_run_from_the_book_s_two_stage_model_names_both_of_its_stages(make_record):
    run = published("free2026/cpu/gigaword-35k/two-stage").run
    start = run.model_dump(include={"weights", "corpus", "examples"})
    mine = make_record(corpus="mine", notes={"started_from": start})
    (fact,) = Cite.of(group([mine])).also_trained_on
    assert fact.index("320,000 examples of highlights") < fact.index("105,000 examples of gigaword")


def test_every_pretrained_model_has_its_data_named():
    from sumbook.experiments.runs.pretrained import MODELS

    assert set(MODELS.values()) <= set(PRETRAINING)


def test_the_two_stage_model_s_time_is_that_of_both_stages():
    both = [published(f"free2026/cpu/{on}/two-stage") for on in ("highlights", "gigaword-35k")]
    wanted = " + ".join(duration(record.run.train_seconds) for record in both)
    for table in (leaderboard(both[1:]), cost_table("free2026", both[1:])):
        assert table.rows[0]["Training"] == wanted


@pytest.mark.parametrize(("own", "with_abs", "whole"), [(60, False, 3), (180, True, 5)])
def test_a_whole_run_includes_the_training_that_it_reused(make_record, own, with_abs, whole):
    shared = {"weights": "a" * 64, "train_seconds": 120}
    records = [make_record("abs-plus", seconds=own, **shared)]
    records += [make_record("abs", seconds=150, **shared)] * with_abs
    times = [row["Whole run"] for row in cost_table("rush2015", records).rows]
    assert times == ["2.5 min"] * with_abs + [f"{whole}.0 min"]


def test_a_claim_and_a_citation_count_the_same_examples():
    shown = claims_table("denil2014", numbers=[1])._repr_html_() + repr(citation("denil2014"))
    counts = re.findall(r"([\d,]+) examples", shown)
    assert len(counts) > 1 and set(counts) == {"115,000"}


def test_a_tiny_p_is_printed_as_a_bound_and_kept_whole_in_csv(capsys):
    assert main(["compare", "rush2015:bow", "rush2015:abs", "--format", "csv"]) == 0
    *_, last = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert last["p"] == "< 0.001" and 0 < float(last["p, unrounded"]) < 0.001


def test_export_gives_a_table_of_the_closing_chapter(capsys):
    assert main(["export", "comparison", "--section", "leaderboard", "--format", "csv"]) == 0
    rows = {row["System"]: row for row in csv.DictReader(io.StringIO(capsys.readouterr().out))}
    wanted = published("free2026/cpu/gigaword-35k/t5-small").scores["test"]["rouge1"].score
    assert float(rows["Free: t5-small"]["ROUGE-1"]) == wanted
