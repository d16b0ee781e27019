import html
import re

import pytest

from sumbook.display.figures.reviews import (
    highlighted,
    sample_reviews,
)
from sumbook.display.pages.denil2014 import every_extract, worst_reviews
from sumbook.experiments.runs.reader import Reader


@pytest.fixture(scope="module")
def reader():
    return Reader.load("denil2014", "cpu")


def test_a_review_is_shown_as_text_and_as_it_was_typed(reader):
    sentence = 'It\'s <script>alert("x")</script> & <b>AWFUL</b>  😀!'
    page = highlighted(reader.explain(sentence))
    assert "<script" not in page and "<b>AWFUL" not in page
    assert html.unescape(re.sub("<[^>]*>", "", page)).endswith(sentence)


def test_each_extract_adds_the_next_best_sentence(reader):
    text = sample_reviews()[0]["text"]
    review = every_extract(reader, text)
    pieces = (sentence["pieces"] for sentence in review["sentences"])
    assert " ".join("".join(piece for piece, _ in line) for line in pieces) == text
    scores = [sentence["score"] for sentence in review["sentences"]]
    for m, extract in enumerate(review["extracts"], 1):
        assert extract["kept"] == [score >= sorted(scores)[-m] for score in scores]
    assert review["extracts"][-1]["probability"] == review["probability"]


def test_the_worst_reviews_come_first(reader):
    beliefs = [float(row["Its probability"]) for row in worst_reviews(reader, count=20).rows]
    assert beliefs == sorted(beliefs) and beliefs[0] < beliefs[-1]
