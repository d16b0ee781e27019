import json
import re
import runpy
from types import SimpleNamespace

from bs4 import BeautifulSoup

from sumbook.display.verdicts import claims_table
from sumbook.paths import BOOK


def test_a_card_links_each_term_once_and_keeps_its_words():
    html = claims_table("nallapati2016", numbers=[8, 9])._repr_html_()
    source = [json.dumps({"cells": [{"outputs": [{"data": {"text/html": html}}]}, {}]})]
    app = SimpleNamespace(
        srcdir=BOOK.parent,
        env=SimpleNamespace(doc2path=lambda page: f"{page}.ipynb"),
        builder=SimpleNamespace(get_relative_uri=lambda page, other: "../glossary.html"),
    )
    runpy.run_path(str(BOOK / "_ext/glossary_links.py"))["link_terms"](app, "page", source)

    linked = json.loads(source[0])["cells"][0]["outputs"][0]["data"]["text/html"]
    assert re.sub(r'<a class="sumbook-term"[^>]*>(.*?)</a>', r"\1", linked) == html
    page = BeautifulSoup(linked, "html.parser")
    eighth, ninth = (
        [(link.text, link["href"].removeprefix("../glossary.html#")) for link in card.select("p a")]
        for card in page.select(".sumbook-claim")
    )
    assert ("ROUGE-1", "rouge") in eighth and ("ROUGE-1", "rouge") in ninth
    assert ("temporal attention", "temporal-attention") in ninth
    assert len({slug for _, slug in ninth}) == len(ninth)
    assert not page.select("b a")
