import math
import re

import pytest

from sumbook.display.pages import comparison as shown
from sumbook.display.pages.comparison import (
    by_training_size,
    learning_curves,
    summarizer_runs,
)
from sumbook.display.pages.explorer import results_explorer
from sumbook.display.tables.table import Strong
from sumbook.display.verdicts import claims_table
from sumbook.display.verdicts.scoreboard import Scoreboard
from sumbook.experiments.replication import get_replication
from sumbook.experiments.replication.claims import Selector
from sumbook.scoring.signature import TestSet


@pytest.fixture
def run(make_record):
    def make(variant, score, pairs=35_061, valid=None, **changes):
        data = {"train": TestSet("gigaword-35k", "train", pairs, f"{pairs:064}")}
        scores = {"rouge1": score, "rouge2": score / 2, "rougeL": score - 1}
        return make_record(variant, scores, {"rouge1": valid or score}, data=data, **changes)

    return make


@pytest.fixture
def records(run):
    return [
        run("bow", 18),
        run("abs", 25, valid=40),
        run("abs", 24, decoding={"beam": 1}),
        run("abs", 20, 4400, overrides={"train_rows": 4400, "examples": 9}),
        run("prefix", 23, kind="baseline"),
        run("ras-elman", 31, chapter="chopra2016"),
        run("abs", 35, scale="gpu"),
    ]


def ladder(records):
    rungs = {"rush2015": ["bow", "abs"], "chopra2016": ["elman-abs-encoder", "ras-elman"]}
    return shown.ladder({v: (chapter, v) for chapter in rungs for v in rungs[chapter]}, records)


def test_the_leaderboard_ranks_the_plain_runs_of_one_scale_beside_the_papers(records):
    table = shown.leaderboard(records)
    names = ["Chopra: ras-elman", "Rush: abs", "Rush: prefix", "Rush: bow"]
    assert [row["System"] for row in table.rows] == names
    assert [row["ROUGE-1"].score for row in table.rows] == [31, 25, 23, 18]
    assert table.rows[1]["Paper R-1, R-2, R-L"] == "29.55, 11.32, 26.42"
    assert "convenience sample" in table.caption and re.search(
        "Not run: .*t5-small", table.notes[-1]
    )


def test_times_from_different_hardware_are_told_apart(records, run, make_run):
    def marks(table):
        return {row["System"]: row.get("Training", "").partition("(")[2] for row in table.rows}

    elsewhere = make_run().provenance.model_copy(update={"hardware": "another"})
    records.append(run("ir", 13, kind="baseline", provenance=elsewhere))  # it has no time
    table = shown.leaderboard(records)
    assert set(marks(table).values()) == {""} and "hardware" not in " ".join(table.notes)

    records += [run("conv", 17, provenance=elsewhere), run("bow", 18, seed=2, provenance=elsewhere)]
    table = shown.leaderboard(records)
    assert [marks(table)[f"Rush: {v}"] for v in ("abs", "conv", "bow")] == ["A)", "B)", "A, B)"]
    assert "(A) a test machine; (B) another." in " ".join(table.notes)


def test_a_rung_s_gain_needs_both_runs(records):
    first, second, third, fourth = ladder(records).rows
    assert "Gain" not in first and second["Gain"].score == pytest.approx(7)
    assert third["ROUGE-1"] == fourth["Gain"] == "not run" and fourth["ROUGE-1"].score == 31


def test_a_control_is_named_and_paired_with_its_model(records, run):
    settings = get_replication("rush2015").systems["control"].recipe
    settings = {name: None if value == "none" else value for name, value in settings.items()}
    records.append(run("abs", 10, overrides=settings))
    assert shown.controls(records).rows[0]["Gain"].score == pytest.approx(15)
    assert "Rush: Attention, no small-data changes" in str(results_explorer(records).data)


def test_a_model_whose_own_recipe_has_no_small_data_changes_is_not_named_a_control(make_record):
    control = get_replication("nallapati2016").systems["control"]
    record = make_record(
        control.variant, chapter="nallapati2016", corpus="highlights", recipe=control.recipe
    )
    assert [system.label for system in shown.second_arm_runs([record]).systems] == [control.variant]


def test_a_second_pass_is_set_beside_the_first_on_the_second_arm_s_corpus(make_record):
    runs = [({}, 30, "highlights"), ({"epochs": 2}, 32, "highlights"), ({}, 20, "gigaword-35k")]
    records = [make_record("abs", {"rouge1": n}, overrides=o, corpus=on) for o, n, on in runs]
    rush, *others = shown.budgets(records).rows
    scores = [rush[column].score for column in ("One pass", "Two passes", "Gain")]
    assert scores == pytest.approx([30, 32, 2])
    assert [row["Gain"] for row in others] == ["not run"] * 3


@pytest.mark.parametrize(("twice", "best", "rouge"), [(3.99, "Usual", 30), (3.97, "Twice the", 29)])
def test_validation_loss_chooses_the_best_rate_and_a_tie_keeps_the_usual(
    make_record, twice, best, rouge
):
    def run(loss, score, **changes):
        valid = {"perplexity": math.exp(loss)}
        return make_record("abs", {"rouge1": score}, valid, corpus="highlights", **changes)

    records = [
        run(4.1, 35, overrides={"learning_rate": 0.006}),
        run(4.0, 30),
        run(3.0, 40, seed=2),
        run(twice, 29, overrides={"learning_rate": 0.024}),
    ]
    rush, *others = shown.rates(records).rows
    assert [str(rush[name]) for name in shown.RATES] == ["4.100", "4.000", f"{twice:.3f}"]
    assert [name for name in shown.RATES if isinstance(rush[name], Strong)] == [f"{best} rate"]
    scores = [rush[f"ROUGE-1, {which} rate"].score for which in ("usual", "best")]
    assert scores == pytest.approx([30, rouge])
    assert [row["Usual rate"] for row in others] == ["not run"] * 3


def test_a_learning_curve_has_a_point_for_each_size(records):
    points = by_training_size(summarizer_runs(records), Selector(chapter="rush2015", variant="abs"))
    assert {pairs: point.score for pairs, point in points.items()} == {4400: 20, 35_061: 25}
    picture = learning_curves(records)
    assert "20.0 at 4,400" in picture.alt and "ABS, 29.55" in picture.caption
    assert [s.label for s in summarizer_runs(records).own if "train_rows" in s.label] == []


def test_each_claim_links_to_its_row_in_its_chapter(records):
    board, links = Scoreboard(records), 0
    for paper in board.papers:
        targets = re.findall(
            r'id="(claim-\d+)"', claims_table(paper.chapter, records)._repr_html_()
        )
        found = re.findall(r'href="([^"]+)"', board.table(paper.chapter)._repr_html_())
        theirs = [f"claim-{claim.number}" for claim in paper.claims if not claim.own_question]
        assert found == [f"{paper.chapter}.html#{target}" for target in targets if target in theirs]
        links += len(found)
    assert str(board.tally().rows[-1]["Claims"]) == str(links)
    second = board.table("rush2015").rows[1]
    assert [str(second[scale]) for scale in ("cpu", "gpu", "paper")] == ["held*", *["not run"] * 2]


def test_with_no_records_everything_says_how_to_get_them():
    for show in (shown.leaderboard, ladder, learning_curves):
        assert "sumbook campaign" in show([])._repr_html_()
    assert results_explorer([]).data["corpora"] == []
