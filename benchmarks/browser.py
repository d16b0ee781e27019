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
import os
import shutil
import statistics
import threading
from collections.abc import Iterable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, sync_playwright

from sumbook.corpora.store import SAMPLE, load_split
from sumbook.display.browser.answers import committed
from sumbook.display.examples import sample_rows
from sumbook.paths import BOOK
from sumbook.results.provenance import provenance

BEAM = 5
CHROMIUM = [os.environ.get("SUMBOOK_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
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


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args: object) -> None:
        pass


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
        files = {site / urlsplit(address).path[1:] for address in fetched if url in address}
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
    parser.add_argument("--out", type=Path, default=BOOK / "guide/benchmarks/browser.json")
    args = parser.parse_args()
    if missing := [c for c in committed() if not (args.site / "_static/try/models" / c).is_dir()]:
        parser.error(f"{args.site} lacks {', '.join(missing)}. Run `make book` first.")
    if not (program := next(filter(None, map(shutil.which, CHROMIUM)), None)):
        parser.error("This needs Chromium or Chrome: on the PATH, or named by SUMBOOK_CHROMIUM.")

    record = {"version": 1, "beam": BEAM, "provenance": provenance("cpu").model_dump()}
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=args.site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/"
    with server, sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=program, args=[offline])
        record["chromium"] = browser.version
        record["runtime"] = sizes((args.site / "_static/vendor/ort").glob("ort*"))
        record["chapters"] = [measure(browser, args.site, url, name) for name in committed()]
        server.shutdown()
    args.out.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
    for row in record["chapters"]:
        print(
            f"{row['chapter']:14} first load {row['first_load']['gzipped'] / 1e6:.2f} MB gzipped, "
            f"model {row['model']['bytes'] / 1e6:.2f} MB, median {row['median_ms']:.0f} ms, "
            f"slowest {row['slowest_ms']:.0f} ms"
        )


if __name__ == "__main__":
    main()
