import json
import runpy
from pathlib import Path

import pytest

from sumbook.display.browser.rules import PATTERNS


@pytest.fixture(scope="module")
def tool():
    return runpy.run_path(str(Path(__file__).parents[3] / "tools/browser_patterns.py"))


def test_the_committed_patterns_are_the_tokenizers(tool):
    same = json.loads(PATTERNS.read_bytes()) == tool["patterns"]()
    assert same, "Run `python tools/browser_patterns.py`."


def test_a_pattern_that_cannot_be_rewritten_is_refused(tool):
    with pytest.raises(NotImplementedError, match="GROUPREF"):
        tool["to_javascript"](r"(a)\1")
