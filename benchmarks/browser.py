"""How large and how fast is "Try it"? Writes book/guide/benchmarks/browser.json.

It opens each chapter of the built site in Chromium, from a local server. A first load is every
file that the page fetches before the reader does anything, each gzipped as a host would send it.
A time runs from the page's question to the worker's answer, once the model has loaded and has
answered once. The texts are the sample's test split; the summarizers search with a beam of 5.

    make book && python benchmarks/browser.py [SITE]
"""

import argparse
import gzip
import json
import statistics
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, sync_playwright
from report import report
from viewing import chromium, serving

from sumbook.corpora.store import SAMPLE, load_split
from sumbook.display.browser.answers import committed
from sumbook.display.tables.examples import sample_rows
from sumbook.paths import BOOK

BEAM = 5
TIME = """async ([client, name, texts, beam]) => {
    const { ask } = await import(client);
    const times = [];
    for (const text of [texts[0], ...texts]) {
        const started = performance.now();
        await ask(name, text, { beam });
        times.push(performance.now() - started);
    }
    return times;
}"""


def sizes(files: Iterable[Path]) -> dict[str, int]:
    contents = [file.read_bytes() for file in files]
    packed = sum(len(gzip.compress(content, 6)) for content in contents)
    return {"bytes": sum(map(len, contents)), "gzipped": packed}


def measure(browser: Browser, site: Path, url: str, chapter: str) -> dict:
    model = site / "_static/try/models" / chapter
    task = json.loads((model / "model.json").read_bytes())["task"]
    if task == "summaries":
        texts = [row["source"] for row in sample_rows()]
    else:
        texts = [row["text"] for row in load_split(SAMPLE, "test", task).rows]

    with browser.new_context() as context:
        page, fetched = context.new_page(), set()
        page.on("request", lambda request: fetched.add(request.url))
        page.goto(f"{url}book/chapters/{chapter}.html", wait_until="networkidle")
        page.wait_for_selector(".sumbook-try[data-state=example]")
        files = {site / urlsplit(each.removeprefix(url)).path for each in fetched if url in each}
        load, *times = page.evaluate(TIME, [f"{url}_static/try/client.js", chapter, texts, BEAM])
    return {
        "chapter": chapter,
        "task": task,
        "first_load": sizes(files),
        "model": sizes(model.iterdir()),
        "first_answer_ms": round(load),
        "texts": len(times),
        "median_ms": round(statistics.median(times), 1),
        "slowest_ms": round(max(times), 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("site", nargs="?", type=Path, default=BOOK.parent / "_build/html")
    args = parser.parse_args()
    if missing := [c for c in committed() if not (args.site / "_static/try/models" / c).is_dir()]:
        parser.error(f"{args.site} lacks {', '.join(missing)}. Run `make book` first.")

    record = {"beam": BEAM}
    with serving(args.site) as url, sync_playwright() as playwright:
        browser = chromium(playwright)
        record["chromium"] = browser.version
        record["runtime"] = sizes((args.site / "_static/vendor/ort").glob("ort*"))
        record["chapters"] = [measure(browser, args.site, url, name) for name in committed()]
    report("browser", record)
    for row in record["chapters"]:
        print(
            f"{row['chapter']:14} first load {row['first_load']['gzipped'] / 1e6:.2f} MB gzipped, "
            f"model {row['model']['bytes'] / 1e6:.2f} MB, median {row['median_ms']:.0f} ms, "
            f"slowest {row['slowest_ms']:.0f} ms"
        )


if __name__ == "__main__":
    main()
