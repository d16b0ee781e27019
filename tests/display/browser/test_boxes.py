import pytest

import sumbook
from sumbook.display.browser import try_it
from sumbook.display.tables.examples import sample_rows
from sumbook.errors import UserError


def test_without_a_script_the_box_shows_the_models_real_headline():
    text = sample_rows()[0]["source"]
    shown = try_it("chopra2016").data.partition(">")[2]
    assert text in shown
    assert sumbook.summarize([text], "chopra2016", device="cpu")[0] in shown


def test_a_misspelt_chapter_is_named():
    with pytest.raises(UserError, match="rush2015"):
        try_it("rush2016")
