"""Print a built site as one PDF, with a table of contents, bookmarks and links that work.

python benchmarks/pdf.py [--site _build/html] [--out _build/sumbook.pdf] [--only PAGE ...]
"""

import argparse
import io
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.sync_api import sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, FloatObject, NameObject, NullObject
from viewing import chromium, serving

from sumbook import __version__
from sumbook.display.site.pages import table_of_contents

ROOT = Path(__file__).parents[1]
TEXT_WIDTH = 688  # pixels: an A4 page, less book.css's margins
PATIENCE = 300_000  # milliseconds

# Waits for formulas and figures, and gives the headings. Chromium notes where an element lies only
# if the page links to it, and leaves a link as a URL only if it seems to lead to another page.
PREPARE = """async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    dispatchEvent(new Event("beforeprint"));
    for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
    const all = (selector) => [...document.querySelectorAll(`.bd-article ${selector}`)];
    for (const link of all("a[href]")) if (link.origin === location.origin) link.search = "pdf";
    for (const { id } of all("[id]:not(svg *)")) {
        document.body.append(Object.assign(document.createElement("a"), { href: `#${id}` }));
    }
    return all("section > :is(h1, h2, h3)").map((heading) => [
        Number(heading.tagName[1]), heading.textContent.replace(/#$/, ""), heading.parentElement.id,
    ]);
}"""
NUMBERS = """
@page {{ @bottom-center {{ content: counter(page); font: 9pt sans-serif }} }}
@page :first {{ counter-set: page {} }}"""
CONTENTS = """<body style="font: 11pt/1.6 sans-serif; margin: 4em">
<h1>Sumbook</h1><p>Five neural summarization papers, replicated. Version {}.</p>{}"""
ENTRY = '<a href="{}" style="display: flex; justify-content: space-between; color: inherit; \
text-decoration: none"><span>{}</span><span>{}</span></a>'


@dataclass(frozen=True)
class Printed:
    """One page of the site, on paper."""

    url: str
    pdf: PdfReader
    headings: list[tuple[int, str, str]]  # level, title and anchor
    number: int  # of its first sheet


def print_page(tab: Any, url: str, number: int) -> Printed:
    tab.goto(url)
    tab.wait_for_function("!document.querySelector('.sumbook-try:not(.sb-drawn)')")
    headings = tab.evaluate(PREPARE)
    tab.add_style_tag(content=NUMBERS.format(number))
    return Printed(url, PdfReader(io.BytesIO(tab.pdf(format="A4"))), headings, number)


def print_contents(tab: Any, parts: list[Printed]) -> PdfReader:
    entries = (ENTRY.format(f"{p.url}?pdf", escape(p.headings[0][1]), p.number) for p in parts)
    tab.goto("about:blank")
    tab.set_content(CONTENTS.format(__version__, "".join(entries)))
    return PdfReader(io.BytesIO(tab.pdf(format="A4")))


def join(contents: PdfReader, parts: list[Printed], site: str) -> PdfWriter:
    book = PdfWriter()
    for sheet in contents.pages:
        book.add_page(sheet)
    book.set_page_label(0, len(book.pages) - 1, "/r")
    places = {}  # for each URL: a sheet, and a height on it
    for part in parts:
        sheets = [book.add_page(sheet) for sheet in part.pdf.pages]
        places[part.url, ""] = sheets[0], sheets[0].mediabox.top
        for anchor, place in part.pdf.named_destinations.items():
            sheet = sheets[part.pdf.get_destination_page_number(place)]
            places[part.url, unquote(anchor.removeprefix("/"))] = sheet, place.top
        above = {0: None}
        for level, title, anchor in part.headings:
            sheet, _ = places[part.url, anchor]
            parent = above[max(each for each in above if each < level)]
            above[level] = book.add_outline_item(
                title=title, page_number=sheet, parent=parent, is_open=False
            )
    book.set_page_label(len(contents.pages), len(book.pages) - 1, "/D")
    for sheet in book.pages:
        if sheet.annotations:
            kept = [link for link in sheet.annotations if relink(link.get_object(), places, site)]
            sheet.annotations = ArrayObject(kept)
    book.add_metadata({"/Title": "Sumbook"})
    return book


def relink(link: Any, places: dict[tuple[str, str], Any], site: str) -> bool:
    """Point a link to the site at its place in the PDF. False if there is no such place."""
    url = link["/A"].get("/URI", "") if "/A" in link else site
    if not url.startswith(site):
        return True
    page, anchor = url.partition("?")[0], unquote(urlsplit(url).fragment)
    if not (place := places.get((page, anchor)) or places.get((page, ""))):
        return False
    sheet, top = place
    view = [NameObject("/XYZ"), NullObject(), FloatObject(top), NullObject()]
    link[NameObject("/Dest")] = ArrayObject([sheet.indirect_reference, *view])
    del link["/A"]
    return True


def main() -> None:
    pages = {Path(page).name: page for page in table_of_contents(ROOT)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--site", type=Path, default=ROOT / "_build/html")
    parser.add_argument("--out", type=Path, default=ROOT / "_build/sumbook.pdf")
    parser.add_argument("--only", nargs="+", choices=pages, default=list(pages), metavar="PAGE")
    args = parser.parse_args()
    wanted = [f"{pages[name]}.html" for name in args.only]
    if missing := [page for page in wanted if not (args.site / page).is_file()]:
        parser.error(f"{args.site} has no {missing[0]}. Run `make book` first.")

    with serving(args.site) as site, sync_playwright() as playwright:
        tab = chromium(playwright).new_page(viewport={"width": TEXT_WIDTH, "height": 1000})
        tab.set_default_timeout(PATIENCE)
        tab.emulate_media(media="print")
        parts: list[Printed] = []
        for page in wanted:
            print(f"printing {page}", file=sys.stderr)
            parts.append(print_page(tab, site + page, 1 + sum(len(p.pdf.pages) for p in parts)))
        book = join(print_contents(tab, parts), parts, site)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    book.write(args.out)
    print(args.out)


if __name__ == "__main__":
    main()
