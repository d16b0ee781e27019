import html
import re

import pytest

from sumbook.display.reviews import beside_attention, highlighted, live, try_it, worst_reviews
from sumbook.runs.reader import Reader


@pytest.fixture(scope="module")
def reader():
    return Reader.load("denil2014", "cpu")


def test_a_review_is_shown_as_text_and_as_it_was_typed(reader):
    sentence = 'It\'s <script>alert("x")</script> & <b>AWFUL</b>  😀!'
    page = highlighted(reader.explain(sentence))
    assert "<script" not in page and "<b>AWFUL" not in page
    assert html.unescape(re.sub("<[^>]*>", "", page)).endswith(sentence)


def test_each_step_of_the_slider_keeps_one_more_sentence(reader):
    _, reviews = try_it(reader, count=1).children
    _, steps = reviews.children[0].children
    assert [step.value.count("font-weight:700") for step in steps.children] == [1, 2, 3, 4]


def test_the_live_box_follows_its_text_and_survives_an_empty_one(reader):
    text, _, answer = live(reader).children
    text.value = "A wonderful, superb film."
    assert "Positive" in answer.value
    text.value = ""
    assert "empty" in answer.value


def test_the_worst_reviews_come_first(reader):
    beliefs = [float(row["Its probability"]) for row in worst_reviews(reader, count=20).rows]
    assert beliefs == sorted(beliefs) and beliefs[0] < beliefs[-1]


def test_saliency_is_drawn_beside_attention_in_shares(untrained, toy):
    picture = beside_attention(untrained("rush2015", "abs", min_length=3), toy[0][0])
    attention, saliency = (a.collections[0].get_array().data for a in picture.figure.axes[:2])
    assert saliency.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert saliency.shape == attention.shape and saliency != pytest.approx(attention, abs=0.01)
