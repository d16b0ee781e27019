"""The figures' behaviour, each on a bare page of its own. These need no built site."""

from dataclasses import replace
from functools import cache

import pytest
from playwright.sync_api import expect

from sumbook.display.figures import alignments
from sumbook.display.pages import chopra2016, nallapati2016, rush2015, scoring
from sumbook.display.pages.denil2014 import saliency_figure
from sumbook.display.pages.explorer import results_explorer
from sumbook.display.pages.lopyrev2015 import committed_record, unit_explorer
from sumbook.experiments.runs.reader import Reader
from sumbook.experiments.runs.writer import Writer

HOSTILE = "<img src=x onerror=alert(1)></script>😀"
PAGE = '<!doctype html><meta charset="utf-8"><body style="font:16px sans-serif">{}</body>'


def model(chapter):
    return Writer.load(chapter, "cpu")


MAKERS = {
    "alignment": lambda: alignments.alignment_figure(model("rush2015"), ""),
    "positions": chopra2016.positions_figure,
    "encoders": rush2015.encoders_figure,
    "beam": lambda: rush2015.beam_figure(model("rush2015")),
    "switch": lambda: nallapati2016.switch_figure(model("nallapati2016")),
    "sentences": nallapati2016.hierarchy_figure,
    "coverage": nallapati2016.coverage_figure,
    "units": lambda: unit_explorer(
        model("lopyrev2015"), committed_record().run.notes["attention_units"]
    ),
    "saliency": lambda: saliency_figure(Reader.load("denil2014", "cpu")),
    "rouge": scoring.overlap_figure,
}


@cache
def named(name):
    return MAKERS[name]()


@pytest.fixture(scope="module")
def tab(new_page, serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    page = new_page(serve(folder), width=375)
    page.set_default_timeout(20_000)
    yield page, folder, page.url
    page.context.close()


@pytest.fixture
def draw(tab):
    """Shows a figure, or the figure of that name. Gives the page and the figure's data."""
    page, folder, url = tab

    def show(figure, width=375):
        figure = named(figure) if isinstance(figure, str) else figure
        name = f"{len(list(folder.iterdir()))}.html"
        (folder / name).write_text(PAGE.format(figure._repr_html_()), "utf-8")
        page.set_viewport_size({"width": width, "height": 1600})
        page.mouse.move(0, 0)
        page.goto(url + name)
        for _ in range(3):  # a chart is drawn in the frame after it learns its width
            page.evaluate("new Promise(requestAnimationFrame)")
        return page, figure.data

    page.problems.clear()
    yield show
    assert page.problems == []


def drawing(page):
    """All that a figure shows, apart from its controls."""
    return page.locator(".sb-stage > :not(.sb-controls)").evaluate_all(
        "(nodes) => nodes.map((node) => node.outerHTML).join('')"
    )


@pytest.mark.parametrize("name", MAKERS)
def test_tab_reaches_each_control_and_a_key_changes_the_figure(name, draw):
    page, _ = draw(name)
    controls = page.locator("select, input, button").all()
    assert len(controls) >= 2
    for control in controls:
        page.keyboard.press("Tab")
        expect(control).to_be_focused()
        expect(control).to_have_attribute("data-lm-suppress-shortcuts", "")  # for JupyterLab
        assert control.evaluate("(c) => (c.labels[0] ?? c).textContent.trim()")
        key = control.evaluate(
            """(c) => c.type === "range" ? (c.value === c.max ? "ArrowLeft" : "ArrowRight")
                : c.tagName === "SELECT" ? (c.selectedIndex ? "ArrowUp" : "End") : "Space" """
        )
        before = drawing(page)
        page.keyboard.press(key)
        assert drawing(page) != before, control.evaluate("(c) => c.outerHTML")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize("name", MAKERS)
def test_every_choice_draws_and_none_shows_a_missing_value(name, draw):
    page, _ = draw(name)
    texts = page.evaluate(
        """() => [...document.querySelectorAll("select")].flatMap((menu) =>
            [...menu.options].filter((option) => !option.disabled).flatMap((option) => {
                option.selected = true;
                menu.dispatchEvent(new Event("change"));
                const range = document.querySelector("[type=range]");
                return [0, 1000].map((end) => {
                    if (range) range.value = end;
                    range?.dispatchEvent(new Event("input"));
                    return document.querySelector(".sb-stage").innerHTML;
                });
            }))"""
    )
    assert len(set(texts)) > 1
    assert not any(word in text for text in texts for word in ("undefined", "NaN", "[object"))


def test_pointing_at_a_word_shows_its_row_or_its_column(draw):
    page, data = draw("alignment", width=900)
    story = data["stories"][0]
    weights = story["maps"][0]["weights"]
    headline, source = (page.locator(".sb-text").nth(n).locator(".sb-word") for n in (0, 1))

    def shades(words):
        return words.evaluate_all("(ws) => ws.map((w) => +w.style.getPropertyValue('--sb-weight'))")

    headline.nth(2).hover()
    assert shades(source) == pytest.approx([w / max(weights[2]) for w in weights[2]], abs=0.001)
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", story["summary"][2])
    source.nth(4).hover()
    column = [row[4] for row in weights]
    assert shades(headline) == pytest.approx([w / max(column) for w in column], abs=0.001)
    page.locator("svg rect").nth(len(story["source"]) + 3).hover()
    expect(page.locator(".sb-status")).to_contain_text(f"For “{story['summary'][1]}”")
    expect(page.locator(".sb-status")).to_contain_text(f"on “{story['source'][3]}”")


def test_the_beam_shows_recombined_paths_and_ends_in_its_summary(draw):
    page, data = draw("beam")
    for row in page.locator("li.sb-recombined").all() or pytest.fail("No path recombines."):
        _, words, _, fate = row.locator("> span").all_inner_texts()
        twin = page.locator("li").nth(int(fate.split()[-1]) - 1).locator("> span").nth(1)
        assert twin.inner_text().split()[-data["window"] :] == words.split()[-data["window"] :]
    page.get_by_role("checkbox").uncheck()
    expect(page.locator(".sb-recombined")).to_have_count(0)
    page.get_by_role("slider").press("End")
    best = page.locator("li.sb-kept > span").nth(1).inner_text()
    assert best.removesuffix(" </s>") == page.locator(".sb-status b").inner_text()


def test_the_slider_keeps_m_sentences(draw):
    page, data = draw("saliency")
    page.get_by_role("slider").press("Home")
    for m in range(1, len(data["reviews"][0]["sentences"]) + 1):
        expect(page.locator(".sb-in")).to_have_count(m)
        page.get_by_role("slider").press("ArrowRight")


def test_the_scores_shown_are_those_of_the_chosen_rules(draw):
    page, _ = draw("rouge")
    page.get_by_label("Stem").uncheck()
    page.get_by_label("References").select_option(index=2)
    summary = next(iter(scoring.SUMMARIES.values()))
    found = scoring.scored(summary, scoring.REFERENCES, False, True, 2, "recall")["scores"]
    shown = [float(text) for text in page.locator(".sb-scores b").all_inner_texts()]
    assert shown == pytest.approx(list(found.values()), abs=0.051)
    expect(page.locator(".sb-unused")).to_have_count(3)


def test_the_explorer_filters_by_chapter_has_a_key_and_keeps_its_view_in_the_address(tab):
    page, folder, url = tab
    figure = results_explorer()
    corpora = [corpus["name"] for corpus in figure.data["corpora"]]
    assert len(set(corpora)) == len(corpora)
    body = f'<div class="bd-article"><section id="all">{figure._repr_html_()}</section></div>'
    (folder / "explorer.html").write_text(PAGE.format(body), "utf-8")
    page.goto(f"{url}explorer.html?corpus=unknown&chapter=<b>")
    assert "first trained on 320,000 examples" in page.inner_text(".sb-status")
    for label, choice in {"Corpus": "highlights", "Metric": "Words", "Chapter": "Rush"}.items():
        page.get_by_label(label, exact=True).select_option(label=choice)
    rows = page.locator(".sb-ranking li").all_inner_texts()
    assert len(rows) > 3 and all(row.startswith("Rush: ") for row in rows)
    colours = "all => [...new Set(all.map(e => e.style.getPropertyValue('--colour')))].sort()"
    key, dots = (page.locator(s).evaluate_all(colours) for s in (".sb-key span", ".sb-track"))
    assert key == dots and page.locator(".sb-key span").first.inner_text() == "Rush"
    address = page.url
    assert page.get_by_role("link").evaluate("link => link.href") == address
    page.goto("about:blank")
    page.goto(address)
    assert page.locator(".sb-ranking li").all_inner_texts() == rows


def test_words_stay_text(draw):
    words = [HOSTILE, "b"]
    story = {"name": HOSTILE, "source": words, "summary": words, "unknown": []}
    story["maps"] = [{"name": HOSTILE, "weights": [[1, 0], [0, 1]], "note": HOSTILE}]
    data = {"stories": [story], "headline": HOSTILE}
    page, _ = draw(replace(named("positions"), data=data, title=HOSTILE, caption=HOSTILE))
    expect(page.locator(".sb-word").first).to_have_text(HOSTILE)
    expect(page.locator("img")).to_have_count(0)
