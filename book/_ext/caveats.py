"""A Sphinx extension that states a corpus's caveat once on a page.

Every caption says what its training corpus is, so that a table can be cited alone. On a page, only
the first keeps that in full. The text in a "Cite this" box is left whole.
"""

import json
import re
from html import escape

from sphinx.application import Sphinx

from sumbook.experiments.replication import all_replications

CAPTION = re.compile(r"<p style[^>]*>[^<]*")
IN_BRIEF = {"gigaword-35k": "gigaword-35k (a 1% sample)"}


def state_once(app: Sphinx, page: str, source: list[str]) -> None:
    if not str(app.env.doc2path(page)).endswith(".ipynb"):
        return
    caveats = {escape(p.trained_on(name)): name for p in all_replications() for name in p.corpora}
    stated: set[str] = set()

    def shorten(caption: re.Match[str]) -> str:
        text = caption[0]
        for caveat in stated:
            text = text.replace(caveat, IN_BRIEF.get(caveats[caveat], caveats[caveat]))
        stated.update(caveat for caveat in caveats if caveat in text)
        return text

    notebook = json.loads(source[0])
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            if html := output.get("data", {}).get("text/html"):
                output["data"]["text/html"] = CAPTION.sub(shorten, "".join(html))
    source[0] = json.dumps(notebook)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", state_once)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
