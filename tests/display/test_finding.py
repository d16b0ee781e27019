"""The front page's figure and the "Cite this" box, against the published records."""

import pytest
from bs4 import BeautifulSoup

from sumbook.display.pages.primer import _standing, main_finding
from sumbook.display.tables.scores import results_table
from sumbook.experiments.records.record import load_records
from sumbook.scoring.statistics import Difference


@pytest.fixture(scope="module")
def records():
    """One seed of ABS, and the prefix baseline."""
    wanted = [("cpu", 1, variant, "gigaword-35k") for variant in ("abs", "prefix")]
    plain = [r for r in load_records() if not r.run.overrides and not r.run.decoding]
    found = {(r.run.scale, r.run.seed, r.run.variant, r.tested_on): r for r in plain}
    return [found[key] for key in wanted]


def test_the_figure_and_its_words_follow_the_records(records):
    ours, prefix = (record.scores["test"]["rouge1"].score for record in records)
    view = main_finding(records).data[0]
    (row,) = view["rows"]
    assert (row["name"], row["score"], row["published"]) == ("Attention", ours, 29.55)
    assert view["baseline"] == {"name": "First 75 characters", "score": prefix}
    assert f"{29.55 - ours:.1f} points below the published" in view["words"]
    assert ours > prefix + 1 and "every model here is above it" in view["words"]


def test_a_gap_counts_only_if_its_interval_excludes_zero():
    gaps = [Difference(0, low, high, 0) for low, high in [(1, 2), (1, 3), (-1, 5), (-2, -1)]]
    assert _standing(gaps) == "2 are above it, 1 is within its noise and 1 is below it"


def test_the_figure_does_without_what_has_not_run(records):
    assert "baseline" not in main_finding(records[:1]).data[0]["words"]
    assert (
        main_finding([])
        == main_finding(records[1:])
        == "No summarizer's results are published yet."
    )


def test_the_box_names_the_records_and_both_works(records):
    table = results_table("rush2015", records)
    text = BeautifulSoup(table._repr_html_(), "html.parser").select_one(".sumbook-cite").text
    assert all(record.id in text for record in records)
    opening = BeautifulSoup(table._repr_html_(), "html.parser").pre.text
    assert f"ROUGE-1 {records[0].scores['test']['rouge1'].score:.2f} (" in opening
    assert not any(record.id in opening for record in records)
    assert "@misc{sumbook," in text and "@inproceedings{rush2015neural," in text
    assert records[0].splits["test"].signature in text


def test_what_is_no_result_cannot_be_cited(records):
    smoke = records[0].model_copy(
        update={"run": records[0].run.model_copy(update={"scale": "smoke"})}
    )
    for shown in ([], [smoke]):
        assert "Cite this" not in results_table("rush2015", shown)._repr_html_()
