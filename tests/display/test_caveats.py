import json
import runpy
from types import SimpleNamespace

from bs4 import BeautifulSoup

from sumbook.display.tables.scores import results_table
from sumbook.paths import BOOK


def test_only_a_page_s_first_caption_has_the_caveat_and_every_citation_keeps_it():
    table = results_table("lopyrev2015", variants=["complex"])._repr_html_()
    cell = {"outputs": [{"data": {"text/html": table}}]}
    source = [json.dumps({"cells": [cell, {}, cell]})]
    app = SimpleNamespace(env=SimpleNamespace(doc2path=lambda page: f"{page}.ipynb"))
    runpy.run_path(str(BOOK / "_ext/caveats.py"))["state_once"](app, "page", source)

    first, second = (
        BeautifulSoup(cell["outputs"][0]["data"]["text/html"], "html.parser")
        for cell in json.loads(source[0])["cells"][::2]
    )
    assert "trained on gigaword-35k (a convenience sample" in first.p.text
    assert "trained on gigaword-35k (a 1% sample). Scored on" in second.p.text
    assert "a convenience sample" in second.select_one(".sumbook-cite").text
