import json
import re

import pytest

from sumbook.display.interactive import SCRIPTS, Interactive, modules

HOSTILE = '</script><script>alert("x")</script><!-- $x$ &amp;'


def test_text_cannot_leave_its_place():
    page = Interactive("rouge", HOSTILE, {"text": HOSTILE}, HOSTILE, HOSTILE)._repr_html_()
    assert page.count("</script>") == 2 and "<!--" not in page
    stored = re.search(r'json">(.*?)</script>', page)[1]
    assert json.loads(stored) == {"text": HOSTILE}


def test_a_script_comes_once_and_after_what_it_imports():
    assert modules("alignment") == ["base", "heatmap", "words", "alignment"]


@pytest.mark.parametrize("file", sorted(SCRIPTS.glob("*.js")), ids=lambda file: file.stem)
def test_every_script_can_be_inlined_and_writes_no_markup(file):
    page = Interactive(file.stem, "", None, "", "")._repr_html_()
    assert not re.search(r"(?m)^(import|export) |innerHTML|insertAdjacentHTML", page)
    names = re.findall(r"(?m)^(?:function|const) (\w+)", page)
    assert len(names) == len(set(names))  # the modules share one scope
