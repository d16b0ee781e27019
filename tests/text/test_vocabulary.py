from sumbook.text.vocabulary import END, SPECIALS, UNK, Vocabulary

SOURCES = [["the", "the", "the", "the", "cat", "sat"], ["the", "dog", "sat", "<unk>"]]
TARGETS = [["cat", "cat", "sat"], ["yak", "<unk>"]]


def test_ids_follow_frequency_in_the_summaries_then_in_all_text():
    vocabulary = Vocabulary.build(SOURCES, TARGETS)
    assert vocabulary.words == [*SPECIALS, "cat", "sat", "yak", "the", "dog"]
    assert vocabulary.counts == [0, 1, 2, 2, 1, 1, 0, 0]


def test_size_and_min_count_drop_the_rarest_words():
    for limit in ({"size": 6}, {"min_count": 2}):
        vocabulary = Vocabulary.build(SOURCES, TARGETS, **limit)
        assert vocabulary.words == [*SPECIALS, "cat", "sat", "the"]
        assert vocabulary.counts[UNK] == 2


def test_words_that_the_decoder_lacks_count_as_unknown():
    vocabulary = Vocabulary.build(SOURCES, TARGETS, target_size=4)
    assert (vocabulary.target_size, vocabulary.counts[UNK], vocabulary.counts[END]) == (4, 3, 2)
    assert Vocabulary.build(SOURCES, TARGETS, target_size=99).target_size == 8


def test_an_unknown_word_is_named_by_its_first_place_in_the_source():
    vocabulary, source = Vocabulary.build(SOURCES, TARGETS), ["cat", "emu", "emu"]
    ids = vocabulary.encode(["emu", "cat", "gnu"], source)
    assert ids == [len(vocabulary) + 1, 3, UNK]
    assert vocabulary.decode(ids, source) == ["emu", "cat", "<unk>"]
