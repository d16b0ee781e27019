"""What needs no browser. tests/browser/test_try.py runs the exported models."""

import pytest

from sumbook.display.browser.export import export
from sumbook.errors import UserError


@pytest.mark.parametrize(
    "chapter, variant, changes, cause",
    [
        ("rush2015", "abs", {"source_only": True}, "source_only"),
        ("nallapati2016", "words-lvt2k", {"temporal": True}, "temporal"),
        ("free2026", "mixture", {"features": True}, "features"),
    ],
)
def test_a_model_that_the_browser_would_run_wrongly_is_refused(
    untrained, tmp_path, chapter, variant, changes, cause
):
    with pytest.raises(UserError, match=cause):
        export(untrained(chapter, variant, **changes), tmp_path)
    assert not list(tmp_path.iterdir())
