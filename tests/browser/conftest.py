"""Real Chromium, and a local server that puts a folder under a sub-path, as GitHub Pages does.

Plain `pytest` leaves this folder out. `make test-browser` builds the book and runs it. Its tests
fail, and never skip, if the site or a tool is missing.
"""

import json
import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from benchmarks.viewing import SUB_PATH, chromium, serving
from playwright.sync_api import expect, sync_playwright

from sumbook.display.site import vendor

ROOT = Path(__file__).parents[2]
USERS_CACHE = os.environ.get("SUMBOOK_CACHE", "")  # read before the tests get a cache of their own
PATIENCE = 120_000  # in milliseconds, so that a busy machine fails no test
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def serve():
    """Serves a folder, and gives its URL, which ends in a slash."""
    with ExitStack() as stack:
        yield lambda folder: stack.enter_context(serving(folder))


@pytest.fixture(scope="session")
def site_folder():
    """The built site: SUMBOOK_SITE, or else _build/html."""
    folder = Path(os.environ.get("SUMBOOK_SITE") or ROOT / "_build/html")
    if not (folder / "index.html").is_file():
        pytest.fail(f"There is no site in {folder}. Run `make book` first.", pytrace=False)
    return folder


@pytest.fixture(scope="session")
def search_index(site_folder):
    script = (site_folder / "searchindex.js").read_text("utf-8")
    return json.loads(script[script.index("(") + 1 : script.rindex(")")])


@pytest.fixture(scope="session")
def site_url(serve, site_folder):
    return serve(site_folder)


@pytest.fixture(scope="session")
def vendored(tmp_path_factory):
    """A folder like the site's _static/vendor, for a test that makes a page of its own."""
    folder = tmp_path_factory.mktemp("vendor")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUMBOOK_CACHE", USERS_CACHE)
        vendor.install(ROOT / "book/vendor.toml", folder)
    return folder


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield chromium(playwright)


@pytest.fixture(scope="session")
def new_page(browser):
    """Opens a URL in a fresh browser context. The caller closes `page.context`.

    `page.problems` collects console errors, exceptions, error responses and requests to another
    host, and `page.fetched` collects every URL requested.
    """

    def open_at(url, *, width=1440, height=900, dark=False):
        context = browser.new_context(
            viewport={"width": width, "height": height},
            color_scheme="dark" if dark else "light",
            reduced_motion="reduce",
        )
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.problems, page.fetched = [], []
        own = (url.partition(SUB_PATH)[0] + "/", "data:", "blob:")

        def report(problem, *words):
            if problem:
                page.problems.append(" ".join(map(str, words)))

        context.on("request", lambda r: page.fetched.append(r.url))
        context.on("request", lambda r: report(not r.url.startswith(own), "another host:", r.url))
        context.on("response", lambda r: report(r.status >= 400, r.status, r.url))
        page.on("console", lambda m: report(m.type == "error", "console:", m.text))
        page.on("pageerror", lambda error: report(True, "exception:", error))
        page.goto(url)
        return page

    return open_at


@pytest.fixture
def open_page(new_page):
    """Like `new_page`, for one test, which fails if a page is left with `problems`."""
    pages = []

    def open_at(url, **options):
        pages.append(new_page(url, **options))
        return pages[-1]

    yield open_at
    for page in pages:
        page.context.close()
    assert [problem for page in pages for problem in page.problems] == []
