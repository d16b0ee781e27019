"""A Sphinx extension that links the terms on a claim's card to the glossary.

A reader may come straight to a card, past the prose that explains its words. In a notebook the card
has no such links, since the glossary is not there.
"""

import json
import re
from pathlib import Path

from mdit_py_plugins.anchors.index import slugify
from sphinx.application import Sphinx

GLOSSARY = "book/glossary"
CARD_PARAGRAPHS = re.compile(r'(?s)(?<=<div class="sumbook-claim").*?(?=<div)')
NOT_PROSE = r"<a .*?</a>|<b>.*?</b>|^[^>]*>|<[^>]*>"


def linked(paragraphs: str, terms: list[str], address: str) -> str:
    """With a link on the first use of each term, its plural, or a form such as ROUGE-1."""
    any_term = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    seen = set()

    def link(found: re.Match[str]) -> str:
        if not found[1] or (slug := slugify(found[1])) in seen:
            return found[0]
        seen.add(slug)
        return f'<a class="sumbook-term" href="{address}#{slug}">{found[0]}</a>'

    return re.sub(rf"(?i){NOT_PROSE}|\b({any_term})(?:s|-\w)?\b\+?", link, paragraphs)


def link_terms(app: Sphinx, page: str, source: list[str]) -> None:
    if not str(app.env.doc2path(page)).endswith(".ipynb") or "sumbook-claim" not in source[0]:
        return
    glossary = Path(app.srcdir, f"{GLOSSARY}.md").read_text("utf-8")
    terms = re.findall(r"(?m)^### (.+)", glossary)
    address = app.builder.get_relative_uri(page, GLOSSARY)

    notebook = json.loads(source[0])
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            if html := output.get("data", {}).get("text/html"):
                output["data"]["text/html"] = CARD_PARAGRAPHS.sub(
                    lambda card: linked(card[0], terms, address), "".join(html)
                )
    source[0] = json.dumps(notebook)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", link_terms, priority=600)  # after the captions are shortened
    return {"parallel_read_safe": True, "parallel_write_safe": True}
