import pytest

from sumbook.nn.batch import collate, encode
from sumbook.text.reading import TextSettings, read_source, read_target
from sumbook.text.vocabulary import END, PAD, UNK, Vocabulary

TEXT = "Rain fell. It stopped.\r\n\nSun shone."


@pytest.mark.parametrize(
    ("changes", "words", "sentence", "cut"),
    [
        ({}, "rain fell . it stopped . sun shone .", "000111222", False),
        ({"paragraphs": 1}, "rain fell . it stopped .", "000111", True),
        ({"sentences": 1}, "rain fell .", "000", True),
        ({"max_source_words": 4, "mark_source_end": True}, "rain fell . it </s>", "00011", True),
    ],
)
def test_how_much_of_a_source_is_read(changes, words, sentence, cut):
    expected = (words.split(), list(map(int, sentence)), cut)
    assert read_source(TEXT, TextSettings(**changes)) == expected


def test_an_empty_source_is_one_unknown_word():
    assert read_source(" \n", TextSettings()) == (["<unk>"], [0], False)


def test_a_summarys_lines_become_sentences():
    words = read_target("Rain fell\n\nWhy?\nSun shone\n", TextSettings())
    assert " ".join(words) == "rain fell . why ? sun shone"
    assert read_target("a b c", TextSettings(max_target_words=2)) == ["a", "b"]
    assert read_target("", TextSettings()) == []


def test_a_raw_sentence_and_its_corpus_form_give_the_same_ids():
    form = "japan 's bank raised rates by #.## points -lrb- again -rrb- ."
    vocabulary = Vocabulary.build([form.split()])
    for text in (form, "Japan’s bank raised rates by 0.25 points (again)."):
        pair = encode(read_source(text, TextSettings()), [], vocabulary, None)
        assert pair.source[:, 0].tolist() == list(range(3, len(vocabulary)))


def test_a_batch_is_padded_and_masked():
    vocabulary = Vocabulary.build([["a", "."]])
    rows = [("emu . a", ["emu", "gnu"]), ("a", [])]
    pairs = [encode(read_source(s, TextSettings()), t, vocabulary, None) for s, t in rows]
    source, target = collate(pairs)
    assert source.words.tolist() == [[5, 4, 3], [3, PAD, PAD]]
    assert source.mask.tolist() == [[True] * 3, [True, False, False]]
    assert source.sentence.tolist() == [[0, 0, 1], [0, 0, 0]]
    assert target.tolist() == [[5, UNK, END], [END, PAD, PAD]]
