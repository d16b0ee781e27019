import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sumbook.text.reading import TextSettings, read_source
from sumbook.usertext.detokenize import as_text, detokenize, places_of, spellings
from sumbook.usertext.numbers import set_apart

WHOLE = [
    *("-0.3 percent", "+2%", "minus 4", "5½ percent", "4¾%", "½ point", "2 1/2", "12 per cent"),
    *("150 000", "1 250 000,5", "300 - 400", "300 to 400", "5% to 10%", "two or three", "3 - 1"),
    *("between 300 and 400", "from 5 to 5.25 percent", "$40 million to $55 million", "9 out of 10"),
    *("$35.1 billion", "-€1.8 billion", "US$5m", "₹500 crore", "EUR 20", "20 €", "7 million euros"),
    *("twenty five", "one hundred and ten", "half a million", "two and a half", "two thirds"),
    *("tens of thousands", "25 basis points", "10^2", "one in five", "9 in 10"),
]
AMOUNTS = st.builds(
    "{}{}{}{}".format,
    st.sampled_from(["", "-", "+"]),
    st.sampled_from(["", "$", "£", "HK$"]),
    st.one_of(
        st.integers(0, 10**7).map("{:,}".format),
        st.integers(0, 10**7).map(lambda n: f"{n:,}".replace(",", " ")),
        st.floats(0, 999).map("{:.1f}".format),
        st.integers(1, 99).map("{}¾".format),
    ),
    st.sampled_from(["", " million", " billion"]),
)
NUMBERS = st.one_of(
    st.sampled_from(WHOLE),
    AMOUNTS,
    st.builds("{}{}".format, AMOUNTS, st.sampled_from(["%", " percent"])),
    st.builds("{}{}{}".format, AMOUNTS, st.sampled_from([" - ", " to "]), AMOUNTS),
)


def readable(text, places, style="rush"):
    """What a person gets if a model writes the source's tokens at these places."""
    text = set_apart(text)
    words = read_source(text, TextSettings(preprocessing=style)).words
    places = [place % len(words) for place in places]
    return as_text(detokenize([words[place] for place in places], places, spellings(text)))


@pytest.mark.parametrize("style", ["rush", "plain", "ptb"])
@pytest.mark.parametrize("number", WHOLE)
def test_a_number_that_is_copied_in_full_or_in_part_is_written_once_and_whole(number, style):
    text = f"Acme lost {number} today"
    inside = range(2, len(spellings(set_apart(text))) - 1)
    assert readable(text, [0, 1, *inside, -1], style) == text
    parts = {readable(text, [0, 1, place, -1], style) for place in inside}
    linking = "minus|in|to|or|and|a|of|out|from|between|per|basis|points?|tens|eur|thirds"
    without = re.compile(f"Acme lost( ({linking}))? today", re.IGNORECASE)
    assert text in parts and all(part == text or without.fullmatch(part) for part in parts)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    NUMBERS, NUMBERS, st.lists(st.integers(0, 40), max_size=12), st.sampled_from(["rush", "ptb"])
)
def test_whatever_a_model_writes_no_part_of_a_number_is_left_alone(first, second, places, style):
    rest = readable(f"Acme lost {first} but won {second} today", places, style).lower()
    for number in sorted([first, second], key=len, reverse=True):
        rest = rest.replace(number.lower(), "")
    assert not re.search(r"[\d$£€₹%½¾⁄^+-]|illion|percent|hundred|thousand|twenty|five", rest)


@pytest.mark.parametrize(
    ("text", "places", "expected"),
    [
        ("Oil rose 2% to $80.", [0, 1, 4, 5, 6], "Oil rose to $80"),
        ("In 2019 150 people left.", [2, 3, 4], "150 people left"),
        ("Sales rose 6% on $5 billion.", [0, 1, 2, 7], "Sales rose 6%"),
        ("It is 10² wide.", [0, 1, 2], "It is 10^2"),
        ("Some 500 new Covid-19 cases.", [1, 3, 4], "500 Covid-19 cases"),
    ],
)
def test_two_numbers_are_not_taken_for_one(text, places, expected):
    assert readable(text, places) == expected


def test_of_two_numbers_with_one_mask_the_neighbours_choose_before_attention():
    source = ["at", "least", "##", "people", "were", "injured", "and", "##", "killed"]
    attention = [[0, 0, 1, 0, 0, 0, 0, 0, 0]] * 4
    assert places_of(["at", "least", "##", "killed"], source, attention) == [0, 1, 7, 8]
    assert places_of(["at", "least", "##", "dead"], source, attention) == [0, 1, 2, None]
