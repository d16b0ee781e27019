from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from sumbook.display.colours import colour
from sumbook.display.pages.free2026 import RIVALS
from sumbook.errors import UserError
from sumbook.experiments.replication import get_replication
from sumbook.papers import chapters

GROUNDS = ("#ffffff", "#121212")  # the theme's light and dark pages
# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
EYES = {
    "typical": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def linear(code):
    rgb = np.array(to_rgb(code))
    return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def least_distance(codes, eye):
    """In OKLab, where about 0.02 is just noticeable."""
    seen = [OKLAB @ np.cbrt(CONES @ np.clip(EYES[eye] @ linear(code), 0, 1)) for code in codes]
    return min((np.linalg.norm(a - b) for a, b in combinations(seen, 2)), default=1)


def test_the_measure_sees_that_red_and_green_can_be_confused():
    pair = ["#d62728", "#2ca02c"]
    assert least_distance(pair, "deuteranopia") < 0.05 < 0.3 < least_distance(pair, "typical")


@pytest.mark.parametrize("eye", EYES)
def test_models_that_share_a_figure_can_be_told_apart(eye):
    chosen = [name for name in chapters() if get_replication(name).colour]
    assert least_distance(map(colour, chosen), eye) > 0.08
    for chapter in chapters():
        assert least_distance(map(colour, get_replication(chapter).variants), eye) > 0.03, chapter
    for pair in RIVALS.values():
        assert least_distance(map(colour, pair), eye) > 0.08, pair


@pytest.mark.parametrize("ground", GROUNDS)
def test_every_colour_stands_out_from_the_page(ground):
    for paper in map(get_replication, chapters()):
        for name in [*paper.variants, *paper.baselines]:
            light = [linear(c) @ [0.2126, 0.7152, 0.0722] + 0.05 for c in (colour(name), ground)]
            assert max(light) / min(light) >= 3, name


def test_a_chapter_has_the_colour_of_its_headline_variant():
    assert colour("rush2015") == colour("abs") != colour("abs-plus")
    assert colour("mine:build", "rush2015") == colour("abs")
    with pytest.raises(UserError, match="Did you mean 'ras-elman'"):
        colour("ras-elmann")
