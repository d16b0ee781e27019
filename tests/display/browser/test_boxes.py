import html
import json
import re

import pytest

import sumbook
from sumbook.display.browser import examples as choosing
from sumbook.display.browser import try_it
from sumbook.errors import UserError


def test_the_box_opens_on_the_model_s_real_headline_and_labels_its_last_a_failure():
    box = try_it("chopra2016").data
    examples = json.loads(html.unescape(re.search('data-box="(.*?)"', box)[1]))["examples"]
    assert [example["failure"] for example in examples] == [False, False, False, True]
    (written,) = sumbook.summarize([examples[0]["text"]], "chopra2016", device="cpu")
    assert written in html.unescape(box.partition(">")[2])  # what shows without a script


def test_an_invented_word_counts_for_more_than_rouge(monkeypatch):
    written = {
        "London shares ended higher.": "London shares end down higher",
        "Rivers burst their banks.": "Rivers burst banks",
        "Greece will raise its wage.": "Greece to raise wage",
        "The bank cut its rate.": "Bank cuts",
    }
    references = ["London shares end higher", "Floods", "Greece to raise wage", "Bank cuts rate"]
    rows = [{"source": text, "targets": [target]} for text, target in zip(written, references)]
    monkeypatch.setattr(choosing, "sample_rows", lambda: rows)
    monkeypatch.setattr(choosing.Headlines, "write", lambda *_: list(written.values()))
    shown = choosing.examples([choosing.Writer.load("chopra2016", "cpu")])
    assert [each["text"].split()[0] for each in shown] == ["Greece", "The", "Rivers", "London"]


def test_a_swapped_winner_is_not_among_the_best(monkeypatch):
    written = {"India beat Australia today.": "Australia beat India", "Rain fell hard.": "Rain"}
    references = ["India beat Australia", "Rain falls on city"]
    rows = [{"source": text, "targets": [target]} for text, target in zip(written, references)]
    monkeypatch.setattr(choosing, "sample_rows", lambda: rows)
    monkeypatch.setattr(choosing.Headlines, "write", lambda *_: list(written.values()))
    shown = choosing.examples([choosing.Writer.load("chopra2016", "cpu")])
    assert shown[0]["text"] == "Rain fell hard."


def test_a_misspelt_chapter_is_named():
    with pytest.raises(UserError, match="rush2015"):
        try_it("rush2016")
