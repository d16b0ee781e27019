from xml.etree import ElementTree

import pytest

from sumbook.display.figures.diagram import Diagram

BOXES = {
    "story": (0, 0, "The <story>", "x"),
    "words": (0, 1, "Its words", "y"),
    "encoder": (1, 0, "Encoder", "h"),
    "softmax": (2, 0.5, "Softmax", "p"),
}


def edges(rect):
    x, y, width, height = (float(rect.get(name)) for name in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def is_on_the_edge(point, rect):
    (x, y), (left, top, right, bottom) = map(float, point.split(",")), edges(rect)
    inside = min(x - left, right - x, y - top, bottom - y)
    return inside == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("start", BOXES)
@pytest.mark.parametrize("end", BOXES)
def test_an_arrow_runs_from_the_edge_of_one_box_to_the_edge_of_the_other(start, end):
    svg = ElementTree.fromstring(Diagram(BOXES, [f"{start} > {end}"], [], "").svg())
    rects = dict(zip(BOXES, svg.iter("rect")))
    first, *_, last = svg.find("polyline").get("points").split()
    assert is_on_the_edge(first, rects[start]) and is_on_the_edge(last, rects[end])


def test_the_boxes_lie_in_the_picture_and_words_stay_words():
    diagram = Diagram(BOXES, [], ["encoder"], 'A "model"', beside=["1 < 2"])
    svg = ElementTree.fromstring(diagram.svg())
    _, _, width, height = map(float, svg.get("viewBox").split())
    for left, top, right, bottom in map(edges, svg.iter("rect")):
        assert 0 < left < right < width and 0 < top < bottom < height
    assert svg.get("aria-label") == 'A "model"' and svg.find("g/text").text == "The <story>"
    assert "<p>1 &lt; 2</p>" in diagram._repr_html_()
