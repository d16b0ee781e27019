import random
import unicodedata

import pytest

from sumbook.text.review_tokens import sentence_spans, words


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


def tokens(text):
    return [word for word, _ in words(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mr. J. Smith gave it 7.5 stars. Why?", ["Mr. J. Smith gave it 7.5 stars.", "Why?"]),
        ("  no full stop  ", ["no full stop"]),
        ("Good<br /><br />Bad.<BR>Ugly<p class='x'>So", ["Good", "Bad.", "Ugly", "So"]),
        ("A wrapped\nline\r\n \r\nA paragraph", ["A wrapped\nline", "A paragraph"]),
        ('She said "go." I LOVED IT!!! 😀', ['She said "go."', "I LOVED IT!!! 😀"]),
        ("it is bad . . .\nreally bad .", ["it is bad . . .", "really bad ."]),
        ("2 < 3 <sigh> and 4 > 3", ["2 < 3 <sigh> and 4 > 3"]),
        (" <br /> \n", []),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_no_character_is_lost_or_repeated():
    pieces = ["a", "Mr.", "B", ".", "...", "!", "?", '"', ")", " ", "\n", "\xa0", "\x85", "3", "😀"]
    chance = random.Random(0)
    for _ in range(2000):
        text = "".join(chance.choices([*pieces, "<br>"], k=12))
        found = sentences(text)
        assert "".join("".join(found).split()) == "".join(text.replace("<br>", "").split())
        assert all(sentence and sentence == sentence.strip() for sentence in found)
        for sentence in found:
            typed = "".join(sentence[start:end] for _, (start, end) in words(sentence))
            assert typed == "".join(sentence.split())


def test_numbers_and_symbols_share_tokens_and_tags_have_none():
    found = tokens("<i>Wow</i>, 1,000 stars &amp; <sigh> 😀😀?!")
    assert " ".join(found).replace("<symbol>", "$") == "wow $ <number> stars $ $ sigh $ $ ? !"


@pytest.mark.parametrize("text", ["It's café, didn't", "IT’S CAFÉ, DIDN’T", "it 's café , did n't"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_ways_of_typing_the_same_words(text, form):
    assert " ".join(tokens(unicodedata.normalize(form, text))) == "it 's café <symbol> did n't"
