"""All texts are model-written."""

import pytest

from sumbook.usertext.pasted import story

RAIN = "Heavy rain closed the main harbour in Sydney on Monday, officials said."
FERRIES = "Ferries will not run until Friday."
BEFORE = [
    "PARIS (AFP) - ",
    "NEW YORK, March 4 (Reuters) - ",
    "SALT LAKE CITY — ",
    "RIO DE JANEIRO -- ",
    "SÃO PAULO—",
    "ROME – ",
    "LONDON, Jan. 5 (Reuters) - ",
    "SPRINGFIELD, Ill. (AP) _ ",
    "WASHINGTON, D.C. — ",
    "NEW DELHI: ",
    "March 4 (Reuters) - ",
    "London (CNN) -- ",
    "(CNN)",
    "[Reuters] ",
    "Paris — ",
    "New Delhi, Mar 4 (IANS) ",
    "MOSCOW, March 4. /TASS/. ",
    "NEW YORK, March 4, 2026 /PRNewswire/ -- ",
    "London (CNN Business) ",
    "ST. LOUIS • ",
    "FILE PHOTO: Boats lie at anchor. REUTERS/Ann Roe\n\n",
    "Sydney, 4 March 2026 - ",
    "4 March 2026: ",
    "By Ann Roe LONDON (Bloomberg) - ",
    "CORRECTED-UPDATE 2-",
    '<div class="cookie-bar"><p>We use cookies to improve your visit.</p></div>',
    "Storm hits coast\n",
    "Is this the worst storm yet?\n\n",
    "Storm closes the main harbour in Sydney as ferries stay in port\n",
    "By Ann Roe and Tom Poe\nPublished 4 March 2026, 10:32 GMT\n\n",
    "By Ann Roe.\r\nUpdated March 4, 2026 at 10:32 a.m.\r\n\r\nSYDNEY (AP) — ",
    "Home | World | Sport\n\nPhoto: Boats at anchor.\n\nMonday, March 4, 2026\xa0\n\n\n",
    "---\ntitle: Storm.\n---\n# Storm latest\n\n![Harbour](img/harbour.jpg)\n\n> ",
    "Storm latest\n============\n\n* ",
    "<!DOCTYPE html><head><title>Storm. News.</title><script>a = 1 < 2.</script></head>"
    "<nav>Go home.</nav><!-- Advert. --><h1>Storm</h1><p class='lead'>",
    "🔥🔥 ",
]
SPELT = [
    ("Its <head> tag broke on <time>Monday</time>.", "Its tag broke on Monday."),
    ("<p>A <b>fire</b> spread.</p><p>It is <a href='x'>out</a>.</p>", "A fire spread.\nIt is out."),
    ("A **fire** in _Rome_ [spread](https://example.com/a_(b)).[1]", "A fire in Rome spread."),
    ("It didn&#39;t pay &pound;5 to AT&amp;T&#x2019;s `shop`.", "It didn't pay £5 to AT&T’s shop."),
    ("The co‑founder didn´t lose −3 or 4—5.", "The co-founder didn't lose -3 or 4-5."),
    ("They shut https://www.example.com/a?id=3&x=1, he said.", "They shut example.com, he said."),
    ("A fire hit #Lagos 😢, @ann said. #LagosFire @desk", "A fire hit Lagos, ann said."),
    (
        "Heavy rain closed the harbour in\nSydney on\nMonday.",
        "Heavy rain closed the harbour in Sydney on Monday.",
    ),
    (
        "The harbour was closed by Mr.\nRoe and his deputy Anna\nPoe.",
        "The harbour was closed by Mr. Roe and his deputy Anna Poe.",
    ),
]
UNCHANGED = [
    "NASA - America's space agency - has delayed a launch.",
    "Boris Roe — Britain's richest man — has sold his yacht.",
    "US - China talks ended on Monday.",
    "Arsenal - Chelsea was put off until May.",
    "Paris–Berlin trains will run at night.",
    "About 300 - 400 people fled the town.",
    "NEARLY 300 - 400 PEOPLE FLED THE TOWN.",
    "WHO: Mpox is a global emergency.",
    "Acme (ACM) Chief Ann Roe has resigned.",
    "By Monday, the river had burst its banks.\nIt is still rising.",
    "Published figures show that 5 * 3 < 20 and x_1 > 2.\nNobody read &notes;.",
    "## killed as <unk> hits -lrb- #th -rrb- town .",
    "Stocks fell",
]


@pytest.mark.parametrize("before", BEFORE)
def test_what_stands_before_the_story_is_not_read(before):
    assert story(f"{before}{RAIN}\n\n{FERRIES}\n") == f"{RAIN}\n{FERRIES}"


@pytest.mark.parametrize(("pasted", "read"), SPELT)
def test_markup_and_odd_spellings_become_plain_words(pasted, read):
    assert story(pasted) == read


@pytest.mark.parametrize("text", UNCHANGED)
def test_no_word_of_a_story_is_lost(text):
    assert story(text) == text
