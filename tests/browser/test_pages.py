"""Every page of the built site, in Chromium, under a sub-path and with no kernel."""

import gzip
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from sumbook.display.site.pages import table_of_contents

PAGES = [*table_of_contents(Path(__file__).parents[2]), "genindex", "search"]
CHECKS = Path(__file__).with_name("checks.js").read_text("utf-8")
# For each kind of control: keys to try in turn, each with the key that undoes it.
STEPS = [("ArrowDown", "ArrowUp"), ("ArrowUp", "ArrowDown"), ("End", None), ("Home", None)]
KEYS = {
    "select-one": STEPS,
    "range": STEPS,
    "number": STEPS,
    "checkbox": [("Space", "Space")],
    "radio": [("Space", None)],
    "text": [("Home+x", None), ("Enter", None)],
    "textarea": [("Control+Home", None), ("x", None), ("Control+Enter", None)],
}


def ask(page, check, *arguments):
    return page.evaluate(f"arguments_ => window.checks.{check}(...arguments_)", list(arguments))


def ready(page):
    page.wait_for_load_state("networkidle")
    load = """async code => {
        const file = new Blob([code], {type: "text/javascript"});
        window.checks = await import(URL.createObjectURL(file));
    }"""
    page.evaluate(load, CHECKS)
    ask(page, "settled")
    return page


def file_at(url, site_url, site_folder):
    return site_folder / unquote(urlsplit(url).path.removeprefix(urlsplit(site_url).path))


@cache
def anchors(file):
    return {tag["id"] for tag in BeautifulSoup(file.read_bytes(), "html.parser").select("[id]")}


def broken_links(page, site_url, site_folder):
    """Links to other sites are not followed."""

    def works(url):
        file, anchor = file_at(url, site_url, site_folder), unquote(urlsplit(url).fragment)
        return (
            url.startswith(site_url) and file.is_file() and (not anchor or anchor in anchors(file))
        )

    links = set(page.eval_on_selector_all("a[href]:not(svg *)", "all => all.map(a => a.href)"))
    inside = (url for url in links if urlsplit(url).netloc in (urlsplit(site_url).netloc, ""))
    pages = (url for url in inside if not url.startswith(("mailto:", "blob:")))
    return sorted(url for url in pages if not works(url))


def overflow(page, width):
    page.set_viewport_size({"width": width, "height": 900})
    ask(page, "settled")
    return ask(page, "overflow")


def dead_controls(page):
    """Those that the keyboard cannot reach, that have no name, or that change nothing."""
    dead = []
    while control := ask(page, "nextControl"):
        if not (control["reached"] and control["name"] and responds(page, control["kind"])):
            dead.append(control["html"])
    return dead


def responds(page, kind):
    for key, undo in KEYS.get(kind, [("Enter", None)]):
        page.keyboard.press(key)
        if ask(page, "changed"):
            if undo:
                page.keyboard.press(undo)
                ask(page, "idle")
            return True
    return False


@pytest.fixture(scope="module", params=PAGES, ids=lambda page: Path(page).name)
def page(request, new_page, site_url):
    page = ready(new_page(f"{site_url}{request.param}.html", width=375, height=667))
    page.first_load = [url for url in page.fetched if url.startswith(site_url)]
    yield page
    page.context.close()


def test_it_loads_with_no_error_and_from_no_other_host(page):
    assert page.problems == []
    assert ask(page, "undrawn") == []


def test_its_first_load_is_under_3_mb_compressed(page, site_url, site_folder):
    files = {file_at(url, site_url, site_folder) for url in page.first_load}
    assert 10_000 < sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) < 3_000_000


def test_its_links_lead_somewhere(page, site_url, site_folder):
    assert broken_links(page, site_url, site_folder) == []


def test_it_shows_no_raw_latex(page):
    assert ask(page, "rawLatex") == []


def test_its_figures_have_alt_text(page):
    assert ask(page, "withoutAltText") == []


def test_each_control_changes_what_is_shown_from_the_keyboard(page):
    assert dead_controls(page) == []
    assert page.locator("[data-state=failed]").all_inner_texts() == []
    assert page.problems == []


def test_it_fits_a_phone_and_a_desktop_with_everything_unfolded(page):
    page.eval_on_selector_all("article details", "all => all.forEach(box => box.open = true)")
    assert overflow(page, 375) == []
    assert overflow(page, 1440) == []


def test_it_fits_a_sheet_of_paper(page):
    page.emulate_media(media="print")
    cut = overflow(page, 688)
    page.emulate_media(media="screen")
    assert cut == []


def test_no_page_is_left_out_of_these_tests(site_folder):
    built = {file.relative_to(site_folder).as_posix() for file in site_folder.rglob("*.html")}
    pages = {name for name in built if not name.startswith("_static/")}
    assert pages == {f"{name}.html" for name in ["index", *PAGES]}


def test_the_root_leads_to_the_front_page_in_the_reader_s_theme(open_page, site_url):
    page = open_page(site_url, dark=True, width=375)
    page.wait_for_selector("html[data-theme=dark] [aria-label='All the claims'] circle")


def test_the_front_page_s_answer_is_on_a_laptop_s_first_screen(open_page, site_url):
    page = open_page(site_url, width=1280, height=800)
    answer = page.wait_for_selector("#write-a-headline .try-answer").bounding_box()
    assert answer["y"] + answer["height"] < 800


def test_search_finds_a_word_in_its_chapter(open_page, site_url):
    page = open_page(f"{site_url}search.html")
    page.locator("main input[type=search]").fill("recombination")
    page.keyboard.press("Enter")
    page.locator("#search-results a[href*=rush2015]").first.click()
    page.wait_for_selector("article h1:has-text('Rush 2015')")


def search(open_page, site_url, query):
    page = open_page(f"{site_url}search.html?q={query}")
    page.wait_for_selector("#search-results h2:text('Search Results')", state="attached")
    page.wait_for_load_state("networkidle")
    return page.locator("#search-results li")


def test_a_search_for_gpu_finds_its_page_first(open_page, site_url):
    found = search(open_page, site_url, "GPU").locator("> a").all_inner_texts()
    assert found[0] == "Use a GPU" and len(found) > 3


def test_a_search_for_colab_finds_its_page_first(open_page, site_url):
    assert "Colab" in search(open_page, site_url, "Colab").locator("> a").first.inner_text()


def test_search_leaves_out_the_tables_latex(open_page, site_url, site_folder, search_index):
    assert "tabularnewline" in (site_folder / "book/chapters/rush2015.html").read_text("utf-8")
    # That one page's lesson ends by printing a table's LaTeX.
    lesson = search_index["docnames"].index("book/guide/new-idea")
    assert search_index["terms"]["tabularnewlin"] == lesson
    excerpts = search(open_page, site_url, "convenience").all_inner_texts()
    assert excerpts and not any("\\" in text for text in excerpts)


def test_back_finds_the_folds_open_and_the_reader_s_place(open_page, site_url):
    page = ready(open_page(f"{site_url}book/chapters/rush2015.html"))
    page.eval_on_selector_all("article details", "all => all.forEach(box => box.open = true)")
    place = page.locator("#departures > h2")
    place.evaluate("heading => heading.scrollIntoView({ behavior: 'instant', block: 'center' })")
    page.goto(f"{site_url}book/glossary.html")
    page.go_back()
    ready(page)
    assert page.locator("article details:not([open], .sumbook-try *)").count() == 0
    expect(place).to_be_in_viewport(timeout=10_000)


def test_search_leaves_out_the_set_up_code(open_page, site_url, site_folder):
    assert "output_dir" in (site_folder / "book/chapters/chopra2016.html").read_text("utf-8")
    found = search(open_page, site_url, "output_dir").locator("> a").all_inner_texts()
    assert "Run a chapter" in found and not any("Chopra" in title for title in found)
    excerpts = search(open_page, site_url, "smoke").all_inner_texts()
    assert len(excerpts) > 3 and not any('scale = "smoke"' in text for text in excerpts)


def test_on_a_phone_the_contents_close_after_a_tap(open_page, site_url):
    page = open_page(f"{site_url}book/guide/corpora.html", width=375, height=667)
    page.locator("button.secondary-toggle:visible").click()
    contents = page.locator("#pst-secondary-sidebar-modal")
    contents.locator("a[href='#the-cache']:visible").first.click()
    expect(contents).not_to_be_in_viewport()
    expect(page.locator("#the-cache > h2")).to_be_in_viewport()


def test_the_site_carries_the_licences_of_its_scripts(site_folder):
    static = site_folder / "_static"
    packages = {file.parent for file in static.glob("vendor/*/*js")}
    assert len(packages) >= 2 and all((p / "LICENSE").stat().st_size > 500 for p in packages)
    for theme_script in ("bootstrap", "fontawesome"):
        assert "MIT" in (static / f"scripts/{theme_script}.js.LICENSE.txt").read_text()


def test_each_check_finds_its_fault(new_page, serve, tmp_path):
    (tmp_path / "faults.html").write_text(
        r"""<main><article id="top"><p>$x_i$ costs $5, and \alpha $6.</p><code>\beta</code>
        <a href="#top">good</a> <a href="#nowhere">bad</a> <a href="/faults.html">above the site</a>
        <img src="missing.png"> <p style="width: 600px">wide</p>
        <div style="overflow-x: auto"><p style="width: 600px">scrolls</p></div>
        <details><summary>Good</summary>text</details> <button id="idle">Idle</button>
        <label>Own<input id="own" type="checkbox" onchange="this.after('!')"></label>
        <span id="mouse" role="button" onclick="this.after('!')">Mouse</span>
        <script>console.error("oh")</script></article></main>"""
    )
    url = serve(tmp_path)
    page = ready(new_page(f"{url}faults.html"))
    assert {"console: oh", f"404 {url}missing.png"} <= set(page.problems)
    assert ask(page, "rawLatex") == ["$x_i$", r"\alpha"]
    assert ask(page, "withoutAltText") == ['<img src="missing.png">']
    assert len(broken_links(page, url, tmp_path)) == 2
    assert [html.split('"')[1] for html in dead_controls(page)] == ["idle", "own", "mouse"]
    assert overflow(page, 375) == ["608 wide", '<p style="width: 600px">wide</p>']
    page.context.close()
