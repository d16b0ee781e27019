"""What needs no browser. tests/browser/test_try.py runs the exported models."""

import pytest

from sumbook.display.browser.export import export
from sumbook.display.browser.patterns import to_javascript
from sumbook.errors import UserError


def test_a_model_that_the_browser_would_run_wrongly_is_refused(untrained, tmp_path):
    with pytest.raises(UserError, match="source_only"):
        export(untrained("rush2015", "abs", source_only=True), tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_pattern_that_cannot_be_rewritten_is_refused():
    with pytest.raises(NotImplementedError, match="GROUPREF"):
        to_javascript(r"(a)\1")
