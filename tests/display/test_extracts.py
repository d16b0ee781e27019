import numpy as np
import pytest

from sumbook.display.pages.denil2014 import Extracts


@pytest.fixture(scope="module")
def ours():
    return Extracts()


def stored(ours, metric):
    return np.mean([record.scores["test"][metric].score for record in ours.system.records])


def test_right_and_wrong_reviews_add_up_to_all_of_them(ours):
    row, right = ours.by_correctness().rows[1], stored(ours, "accuracy") / 100
    mixed = right * row["Network right"].score + (1 - right) * row["Network wrong"].score
    assert mixed == pytest.approx(stored(ours, "convnet_2"), abs=0.05)


def test_the_figure_draws_the_records_scores(ours):
    lines = {line.get_label(): line for line in ours.size_figure().figure.axes[1].lines}
    expected = [stored(ours, f"random_{percent}pct") for percent in (20, 25, 33, 50)]
    assert lines["Random"].get_ydata() == pytest.approx(expected, abs=1e-3)
