import numpy as np
import pytest

from sumbook.display.pages.denil2014 import Extracts


@pytest.fixture(scope="module")
def ours():
    return Extracts()


def stored(ours, metric):
    return np.mean([record.scores["test"][metric].score for record in ours.system.records])


def test_right_and_wrong_reviews_add_up_to_all_of_them(ours):
    """That is so of each seed, since each has its own share of right reviews."""
    cells = []
    for seed in (Extracts([record]) for record in ours.system.records):
        row, right = seed.by_correctness().rows[1], stored(seed, "accuracy") / 100
        cells.append([row["Network right"].score, row["Network wrong"].score])
        mixed = np.dot([right, 1 - right], cells[-1])
        assert mixed == pytest.approx(stored(seed, "convnet_2"), abs=1e-3)
    row = ours.by_correctness().rows[1]
    shown = [row["Network right"].score, row["Network wrong"].score]
    assert shown == pytest.approx(np.mean(cells, axis=0))


def test_the_figure_draws_the_records_scores(ours):
    lines = {line.get_label(): line for line in ours.size_figure().figure.axes[1].lines}
    expected = [stored(ours, f"random_{percent}pct") for percent in (20, 25, 33, 50)]
    assert lines["Random"].get_ydata() == pytest.approx(expected, abs=1e-3)
