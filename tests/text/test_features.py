import numpy as np

from sumbook.text.features import FEATURE_CLASSES, WordFeatures
from sumbook.text.tagger import ENTITIES, PARTS_OF_SPEECH, tag
from sumbook.text.tokenize import tokenize
from sumbook.text.vocabulary import Vocabulary
from sumbook.text.word2vec import word_vectors


def test_the_tagger_reads_lower_case_text_with_masked_digits():
    tags = tag(tokenize("The ministers said 25 ships left France."))
    assert [part for part, _ in tags] == ["DT", "NNS", "VBD", "CD", "NNS", "VBN", "NNP", "."]
    assert [entity != "none" for _, entity in tags] == [False] * 6 + [True, False]


def test_tf_and_idf_bins_worked_by_hand():
    features = WordFeatures.fit([["a", "b", "b"], ["a"], ["a"]], ["a", "b"])
    _, _, tf, idf = features(["a", "a", "b", "new"])
    assert tf == [25, 25, 12, 12]
    assert idf == [0, 0, 25, 49]  # 1 - log 4 / log 4, 1 - log 2 / log 4, and 1 in the last bin


def test_every_feature_fits_its_table():
    assert len(PARTS_OF_SPEECH) <= FEATURE_CLASSES[0] and len(ENTITIES) <= FEATURE_CLASSES[1]
    features = WordFeatures.fit([["a"]], ["a"])
    for words in (["a"], [*tokenize('UNK "½" (東京) $5 & 9/11 — new york'), "</s>"]):
        for column, classes in zip(features(words), FEATURE_CLASSES, strict=True):
            assert len(column) == len(words) and 0 <= min(column) <= max(column) < classes


def test_word_vectors_are_seeded_and_zero_for_words_that_the_texts_lack():
    texts = [["a", "b", "c", "other"]] * 5
    vocabulary = Vocabulary.build([["a", "b", "c", "absent"]])
    first, again, other = (word_vectors(texts, vocabulary, 4, seed, 1) for seed in (1, 1, 2))
    assert first.any(axis=1).tolist() == [False] * 3 + [True] * 3 + [False]
    assert np.array_equal(first, again) and not np.array_equal(first, other)
