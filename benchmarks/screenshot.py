"""Take the README's picture: a chapter's "Try it" box, on the site in _build/html."""

import io
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright
from viewing import chromium, serving

ROOT = Path(__file__).parents[1]
site = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "_build/html"

with serving(site) as url, sync_playwright() as playwright:
    page = chromium(playwright).new_page(viewport={"width": 1280, "height": 930})
    page.goto(f"{url}book/chapters/nallapati2016.html", wait_until="networkidle")
    page.wait_for_selector(".sumbook-try.sb-drawn")
    page.add_style_tag(content="#pst-back-to-top { display: none !important }")
    picture = Image.open(io.BytesIO(page.screenshot()))
picture.convert("RGB").quantize(128).save(ROOT / "book/_static/screenshot.png", optimize=True)
