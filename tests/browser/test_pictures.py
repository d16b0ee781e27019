"""The static plots, each on a bare page of its own. These need no built site."""

from functools import cache

import pytest

from sumbook.display.figures.canvas import Picture, canvas
from sumbook.display.figures.pictures import training_curves
from sumbook.display.pages.comparison import learning_curves
from sumbook.display.pages.denil2014 import Extracts
from sumbook.display.pages.lopyrev2015 import unit_figure
from sumbook.display.pages.scoring import load_mistakes, mistakes_figure

# Matplotlib draws a label's letters 100 units high, and scales them to the font's size.
LABELS = """svg => [...svg.querySelectorAll("[id^=text_]")].map((label) => {
    const { a, b } = label.querySelector("g").getScreenCTM();
    const { left, right, top, bottom } = label.getBoundingClientRect();
    const colour = getComputedStyle(label.querySelector("use")).fill;
    const words = [...label.childNodes].filter((node) => node.nodeType === Node.COMMENT_NODE);
    const text = words.map((node) => node.data.trim()).join(" ");
    return { text, pixels: 100 * Math.hypot(a, b), left, right, top, bottom, colour };
})"""


def with_long_names():
    with canvas(7.5, 3) as figure:
        for axes in figure.subplots(1, 2):
            for n in range(4):
                name = f"my_models.attention:build_{n}+dropout=0.3,learning_rate=0.002"
                axes.plot([0, 1], [n, 0], label=name)
    return Picture(figure, "Four lines")


MAKERS = {
    "training": lambda: training_curves("nallapati2016"),
    "learning": learning_curves,
    "extracts": lambda: Extracts().size_figure(),
    "units": unit_figure,
    "mistakes": lambda: mistakes_figure(load_mistakes()),
    "long names": with_long_names,
}


@cache
def html_of(name):
    return MAKERS[name]()._repr_html_()


@pytest.fixture(scope="module")
def page(new_page):
    page = new_page("about:blank")
    yield page
    page.context.close()


def show(page, name, width, ink="black"):
    """The one drawing that is shown, in a column with the site's margins."""
    page.set_viewport_size({"width": width, "height": 900})
    page.set_content(f'<!doctype html><body style="margin:24px;color:{ink}">{html_of(name)}')
    (drawing,) = page.locator("svg:visible, img:visible").all()
    return drawing


def overlap(a, b):
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
    return across > 1 and down > 1


@pytest.mark.parametrize("width", [375, 640, 1440])
@pytest.mark.parametrize("name", MAKERS)
def test_each_label_is_whole_and_legible(name, width, page):
    drawing = show(page, name, width)
    box, labels = drawing.bounding_box(), drawing.evaluate(LABELS)
    left, right = box["x"] - 1, box["x"] + box["width"] + 1
    assert len(labels) > 10 and right <= width
    assert [a["text"] for a in labels if a["left"] < left or a["right"] > right] == []
    assert [a["text"] for a in labels if a["pixels"] < 9.5] == []
    pairs = ((a, b) for i, a in enumerate(labels) for b in labels[:i])
    assert [(a["text"], b["text"]) for a, b in pairs if overlap(a, b)] == []


@pytest.mark.parametrize("width", [375, 1440])
def test_the_legend_names_each_line_once(width, page):
    legend = show(page, "extracts", width).locator("[id^=legend_]")
    names = [label["text"] for label in legend.evaluate(LABELS)]
    assert len(names) == len(set(names)) == 5 and "Whole review" in names


@pytest.mark.parametrize("name", MAKERS)
def test_it_has_the_page_s_ink_and_no_ground_of_its_own(name, page):
    drawing = show(page, name, 375, ink="rgb(220, 210, 200)")
    assert {label["colour"] for label in drawing.evaluate(LABELS)} == {"rgb(220, 210, 200)"}
    paints = drawing.locator("path, use").evaluate_all(
        "all => all.map((node) => getComputedStyle(node)).flatMap((s) => [s.fill, s.stroke])"
    )
    assert not {"rgb(255, 255, 255)", "rgb(0, 0, 0)"} & set(paints)


def test_an_image_is_left_when_jupyter_drops_styles_and_svg(page):
    show(page, "units", 1440)
    page.locator("style, svg").evaluate_all("all => all.forEach((node) => node.remove())")
    assert page.locator("img:visible").evaluate("image => image.naturalWidth") > 400
