import html
import re
from pathlib import Path

from sumbook.display.listings import show_source
from sumbook.nn import attention, summarizer


def shown_code(page):
    blocks = re.findall(r"<pre>(.*?)</pre>", page, re.DOTALL)
    return [html.unescape(re.sub(r"<[^>]+>", "", block)) for block in blocks]


def test_a_listing_is_the_text_of_the_library_s_file():
    page = show_source(attention.Attend, attention.temporal)._repr_html_()
    whole_class, function = shown_code(page)
    file = Path(attention.__file__).read_text("utf-8")
    assert whole_class.startswith("class Attend") and f"\n\n{whole_class}\n\n" in file
    assert function.startswith("def temporal") and f"\n\n{function}" in file
    assert "<details>" not in page


def test_a_decorated_method_is_shown_unindented_under_its_fold():
    page = show_source(summarizer.Summarizer.feed_back, fold="<b>More</b>")._repr_html_()
    assert shown_code(page)[0].startswith("@torch.no_grad()\ndef feed_back(")
    assert "<details><summary>&lt;b&gt;More&lt;/b&gt;</summary>" in page
