"""The tables of the built site: on a phone, and in the LaTeX that their "Cite this" boxes offer."""

import csv
import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from sumbook.experiments.replication import all_replications

from tests.results.test_latex import faults

INTERVAL = re.compile(r"\d\.\d\d(–| to −?)\d")


@pytest.fixture(scope="module")
def blocks(site_folder):
    """Each table, figure and sentence that a chapter's code made, with its page's name."""
    pages = [site_folder / "book/index.html", *sorted(site_folder.glob("book/chapters/*.html"))]
    return [
        (page.stem, block)
        for page in pages
        for block in BeautifulSoup(page.read_bytes(), "html.parser").select(".sumbook-results")
    ]


def test_every_table_of_results_can_be_cited(blocks):
    results = [
        (name, block)
        for name, block in blocks
        if any(INTERVAL.search(cell.text) for cell in block.select("td"))
        and "Not a result" not in block.p.text
    ]
    assert {name for name, _ in results} >= {paper.chapter for paper in all_replications()}
    assert [(name, b.p.text) for name, b in results if not b.select(".sumbook-cite")] == []


def test_every_table_has_csv_beside_its_latex_and_no_caption_has_a_record_s_id(blocks):
    for name, block in blocks:
        if block.select("table") and not block.select(".sumbook-results"):
            assert block.select("[data-suffix=csv]") and block.select("[data-suffix=tex]"), name
        for caption in block.select(".sb-caption, figcaption"):
            assert not re.search(r"\b[0-9a-f]{12}\b", caption.text), name


def test_a_table_is_saved_as_csv_with_the_scores_on_the_page(open_page, site_url):
    page = open_page(f"{site_url}book/chapters/rush2015.html")
    block = page.locator(".sumbook-results:visible:has(th:has-text('Paper R-1'))").first
    block.get_by_text("Cite this").click()
    with page.expect_download() as download:
        block.get_by_role("link", name="Save as .csv").click()
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        first = next(row for row in csv.DictReader(file) if row["ROUGE-1"])
    assert f"{float(first['ROUGE-1']):.2f}" in block.locator("tbody").first.inner_text()
    assert "1% of the paper" in first["Caption"]


@pytest.mark.parametrize("name", ["chapters/rush2015", "guide/gpu", "guide/recipes"])
def test_on_a_phone_no_result_and_no_command_is_out_of_view(name, open_page, site_url):
    page = open_page(f"{site_url}book/{name}.html", width=375)
    page.wait_for_load_state("networkidle")
    boxes = page.locator(".sumbook-results div:has(> table), .highlight-sh pre")
    hidden = "all => all.filter(box => box.scrollWidth > box.clientWidth + 1).map(b => b.innerText)"
    assert boxes.count() > 1 and boxes.evaluate_all(hidden) == []


def test_the_latex_of_every_table_fits_the_page_and_has_a_label(blocks, tmp_path):
    offered = {pre.text for _, block in blocks for pre in block.select(".sumbook-cite pre")}
    texts = sorted(text for text in offered if text.startswith(r"\begin{table}"))
    assert len(texts) > 20 and all(r"\label{tab:" in text for text in texts)
    assert faults(texts, tmp_path) == []


@pytest.mark.parametrize(
    ("section", "heading"), [("departures", "Likely effect"), ("where-it-fails", "Model")]
)
def test_a_wide_table_of_prose_is_stacked_on_a_phone_only(section, heading, open_page, site_url):
    page = open_page(f"{site_url}book/chapters/nallapati2016.html", width=375)
    first, *_, last = page.locator(f"#{section} tbody tr").first.locator("td").all()
    expect(last).to_have_css("display", "block")
    assert last.bounding_box()["y"] > first.bounding_box()["y"]
    assert last.evaluate("cell => getComputedStyle(cell, '::before').content") == f'"{heading}"'
    page.set_viewport_size({"width": 1440, "height": 900})
    assert last.bounding_box()["y"] == first.bounding_box()["y"]


@pytest.mark.parametrize(
    "paper", [p for p in all_replications() if p.claims], ids=lambda p: p.chapter
)
def test_on_a_phone_a_link_to_a_claim_shows_it_with_its_evidence(paper, open_page, site_url):
    page = open_page(f"{site_url}book/chapters/{paper.chapter}.html", width=375, height=667)
    page.wait_for_load_state("networkidle")
    for claim in paper.claims:
        page.evaluate(f"location.hash = 'claim-{claim.number}'")
        row = page.locator(f"#claim-{claim.number}")
        for part in (row.get_by_text(claim.text), row.get_by_text("What we found:")):
            box = part.bounding_box()
            assert 0 <= box["x"] <= 375 - box["width"], claim.number
            assert 0 <= box["y"] <= 667 - box["height"], claim.number
