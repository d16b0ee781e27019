import pytest

from sumbook.display.pages.rush2015 import expectation_study
from sumbook.experiments.runs.writer import Writer


def test_a_guess_that_is_right_has_the_right_word_s_probability():
    pairs = [
        (dict(guesses)[word], p)
        for story in expectation_study(Writer.load("rush2015", "cpu"))
        for word, guesses, p in zip(story["summary"], story["likely"], story["right"], strict=True)
        if word in dict(guesses)
    ]
    assert len(pairs) > 5
    assert all(guess == pytest.approx(p, abs=1e-3) for guess, p in pairs)
