import pytest

from sumbook.text.tokenize import tokenize
from sumbook.usertext.sentences import Sentence, drawn_on, quotable, split

LONG = "It rained " + "and rained " * 30 + "all day."
SPLITS = [
    ["Mr. Roe met the U.S. Navy at 9 a.m. on Jan. 5.", "He paid $2.50.", "Why?", "Nobody knows!"],
    ['"We won\'t go. It is ours," she said.', "“Why?” he asked.", "'No. Never,' she said."],
    ["It bought Acme Kft. (a maker of guns) in May.", "The workers' union agreed."],
    ["it rained .", "it stopped ."],
    ["下雪了。", "雨停了。"],
]


def sentences(*texts):
    return [Sentence(text, tokenize(text)) for text in texts]


@pytest.mark.parametrize("expected", SPLITS)
def test_a_sentence_ends_only_where_a_reader_would_end_it(expected):
    assert list(split(" ".join(expected))) == expected


def test_each_part_of_a_long_quotation_has_both_its_marks():
    assert list(split(f"“{LONG} We left.”\n“It is over.")) == [
        f"“{LONG}”",
        "“We left.”",
        "“It is over.”",
    ]


def test_scraps_are_quoted_only_if_there_is_nothing_else():
    assert quotable(sentences("Read more", "It rained.")) == sentences("It rained.")
    assert quotable(sentences("It rained")) == sentences("It rained")
    assert quotable(sentences("rain " * 300)) == []


def test_a_splice_becomes_one_true_sentence_and_a_pronoun_keeps_its_noun():
    texts = [
        "A storm shut the port.",
        "Ferries will not run before Monday at the earliest.",
        "Flights were full all week.",
        "The mayor was abroad.",
        "He flew home on Friday.",
    ]
    written = ["the mayor flew home on friday .", "flights run before monday at the earliest ."]
    found = drawn_on([each.split() for each in written], sentences(*texts))
    assert found == [texts[index] for index in (0, 1, 3, 4)]
