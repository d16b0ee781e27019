import json
import runpy
from importlib.metadata import version
from pathlib import Path

import pytest

from sumbook.display.browser.rules import PATTERNS

ROOT = Path(__file__).parents[3]
PINS = (ROOT / "constraints.txt").read_text("utf-8").split()


@pytest.fixture(scope="module")
def tool():
    return runpy.run_path(str(ROOT / "benchmarks/browser_patterns.py"))


@pytest.mark.skipif(
    any(f"{name}=={version(name)}" not in PINS for name in ("nltk", "regex")),
    reason="The patterns follow the pinned NLTK, and the pinned regex's version of Unicode.",
)
def test_the_committed_patterns_are_the_tokenizers(tool):
    same = json.loads(PATTERNS.read_bytes()) == tool["patterns"]()
    assert same, "Run `python benchmarks/browser_patterns.py`."


def test_a_pattern_that_cannot_be_rewritten_is_refused(tool):
    with pytest.raises(NotImplementedError, match="GROUPREF"):
        tool["to_javascript"](r"(a)\1")
