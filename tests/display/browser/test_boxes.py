import html
import json
import re

import pytest

import sumbook
from sumbook.display.browser import try_it
from sumbook.display.tables.examples import sample_rows
from sumbook.errors import UserError
from sumbook.scoring.summaries import rouge1


def test_the_box_opens_on_a_real_good_headline_and_labels_the_worst_a_failure():
    box, rows = try_it("chopra2016").data, sample_rows()
    written = sumbook.summarize([row["source"] for row in rows], "chopra2016", device="cpu")
    scores = {r["source"]: rouge1(w, r["targets"], "gigaword") for w, r in zip(written, rows)}
    examples = json.loads(html.unescape(re.search('data-box="(.*?)"', box)[1]))["examples"]
    assert [example["failure"] for example in examples] == [False, False, False, True]
    assert scores[examples[0]["text"]] == max(scores.values())
    assert scores[examples[-1]["text"]] == min(scores.values())
    without_a_script = html.unescape(box.partition(">")[2])
    assert written[list(scores).index(examples[0]["text"])] in without_a_script


def test_a_misspelt_chapter_is_named():
    with pytest.raises(UserError, match="rush2015"):
        try_it("rush2016")
