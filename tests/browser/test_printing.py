"""A chapter on paper, and the book as a PDF."""

import subprocess
import sys
from pathlib import Path

from pypdf import PdfReader

SCRIPT = Path(__file__).parents[2] / "benchmarks/pdf.py"
CLOSED = "article details:not([open], .sumbook-cite)"


def test_a_chapter_prints_open_shaded_and_light(open_page, site_url):
    page = open_page(f"{site_url}book/chapters/rush2015.html", dark=True)
    page.wait_for_load_state("networkidle")
    closed = page.locator(CLOSED).count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert closed > 5 and page.locator(CLOSED).count() == 0
    assert page.get_attribute("html", "data-theme") == "light"
    word = page.locator(".sb-word").first
    assert word.evaluate("word => getComputedStyle(word).printColorAdjust") == "exact"
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator(CLOSED).count() == closed
    assert page.get_attribute("html", "data-theme") == "dark"


def test_the_pdf_has_contents_bookmarks_page_numbers_and_links_of_its_own(site_folder, tmp_path):
    words = ["--site", site_folder, "--out", tmp_path / "book.pdf", "--only", "primer", "glossary"]
    subprocess.run([sys.executable, SCRIPT, *words], check=True)
    book = PdfReader(tmp_path / "book.pdf")
    _, sections, glossary, *_ = book.outline
    number = book.get_destination_page_number(glossary)  # the contents come before page 1
    assert f"Glossary {number}" in " ".join(book.pages[0].extract_text().split())
    lines = book.pages[number].extract_text().splitlines()
    assert "Glossary" in lines and str(number) in lines
    for section in (each for each in sections if not isinstance(each, list)):
        text = book.pages[book.get_destination_page_number(section)].extract_text()
        assert "".join(section.title.split()) in "".join(text.split())

    links = [
        link.get_object() for sheet in book.pages[1:number] for link in sheet.annotations or []
    ]
    assert not [link for link in links if "127.0.0.1" in str(link.get("/A"))]
    targets = [
        book.get_page_number(link["/Dest"][0].get_object()) for link in links if "/Dest" in link
    ]
    assert max(targets) > number
