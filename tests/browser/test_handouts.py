"""The labs, as the built site offers them."""

import json

import pytest
from bs4 import BeautifulSoup

from tests.labs.solutions import LABS, secrets


@pytest.mark.parametrize("lab", [file.stem for file in LABS])
def test_a_lab_s_page_and_downloads_hold_no_solution(lab, site_folder):
    page = (site_folder / f"book/labs/{lab}.html").read_bytes()
    texts = [BeautifulSoup(page, "html.parser").get_text()]
    for file in site_folder.rglob(f"{lab}.ipynb"):
        cells = json.loads(file.read_bytes())["cells"]
        texts.append("".join(line for cell in cells for line in cell["source"]))
    assert len(texts) > 1
    for text in texts:
        assert "raise NotImplementedError()" in text
        assert [line for line in secrets() if line in text] == []


def test_the_search_index_has_the_labs_but_not_their_answers(search_index):
    lab = search_index["docnames"].index("book/labs/lab4-recurrence")

    def found(word):
        pages = search_index["terms"].get(word, [])
        return lab in (pages if isinstance(pages, list) else [pages])

    assert found("sigmoid") and not found("xlogi") and not found("unbind")
