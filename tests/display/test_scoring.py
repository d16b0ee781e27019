import pytest

from sumbook.display.pages.scoring import load_mistakes, mistakes_figure, mistakes_table
from sumbook.scoring.signature import METHOD_VERSION, parse_signature


def test_the_stored_scores_come_from_todays_method():
    versions = {parse_signature(study["signature"])["version"] for study in load_mistakes()}
    assert versions == {str(METHOD_VERSION)}


def test_a_bar_is_the_wrong_score_less_the_right_one():
    right = {"score": 20, "low": 19, "high": 21}
    study = {
        "title": "made up",
        "right": {"rouge1": right, "rouge2": right, "rougeL": right},
        "mistakes": {"slip": {"rouge1": 25, "rouge2": 20.5, "rougeL": 17}},
    }
    picture = mistakes_figure([study])
    assert "slip, +5.00" in picture.alt
    widths = [axes.containers[0][0].get_width() for axes in picture.figure.axes]
    assert widths == pytest.approx([5, 0.5, -3])
    assert [row["ROUGE-L"] for row in mistakes_table([study]).rows] == ["20.00", "17.00"]
