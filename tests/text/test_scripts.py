"""Text in scripts other than Latin, as the models read it."""

import pytest

from sumbook.corpora.reviews import Review
from sumbook.scoring.words import words as scored_words
from sumbook.text.reading import TextSettings, read_target
from sumbook.text.scripts import joined
from sumbook.text.tokenize import sentences, tokenize
from sumbook.text.vocabulary import Vocabulary
from sumbook.usertext.language import Language


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("北京下雪", "北 京 下 雪"),
        ("東京でコーヒー", "東 京 で コ ー ヒ ー"),
        ("iPhone在2024年", "iphone 在 2024 年"),
        ("𠮷野家", "𠮷 野 家"),
        ("น้ํา", "น้ํ า"),
        ("서울에 눈", "서울에 눈"),
        ("दिल्ली में बारिश", "दिल्ली में बारिश"),
    ],
)
def test_summarizers_classifier_and_scorer_find_the_same_words(text, tokens):
    assert tokenize(text, "plain") == scored_words(text, "unicode") == tokens.split()
    assert Review.read(text).words == tokens.replace("2024", "<number>").split()


def test_a_chinese_stop_ends_a_sentence_with_its_quote():
    text = "他说「好。」雨停了！走"
    assert ["".join(s) for s in sentences(text)] == ["他说「好。」", "雨停了!", "走"]
    assert Review.read(text).sentences == ["他说「好。」", "雨停了！", "走"]
    assert read_target("好。\n走", TextSettings()) == ["好", "。", "走"]


def test_characters_are_written_without_spaces():
    assert joined(["北", "京", "。", "雪", "in", "may"]) == "北京。雪 in may"
    assert joined(["น้ํ", "า", "서울에", "눈"]) == "น้ํา 서울에 눈"


@pytest.mark.parametrize(
    ("text", "known"),
    [("rain a b c d", True), ("rain a b c d e", False), ("## , . -lrb- <unk> дождь", False)],
)
def test_a_fifth_of_the_words_must_be_known_and_marks_are_no_words(text, known):
    tokens = ["rain", "##", ",", ".", "-lrb-"]
    assert Language(Vocabulary.build([tokens], [tokens])).reads(text, text.split()) is known


@pytest.mark.parametrize("character", ["\u0301", "\u093f", "ι"])
def test_a_long_run_of_marks_or_letters_is_read_at_once(character):
    assert len(Review.read("a" + character * 500).words) == 1
