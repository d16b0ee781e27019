import torch
from torch.testing import assert_close

from sumbook.nn.shortlists import Shortlist
from sumbook.text.vocabulary import END, UNK

WORDS, TARGET_WORDS = 30, 20


def shortlist(size, expand=False):
    return Shortlist(WORDS, TARGET_WORDS, size, expand)


def listed(candidates, row):
    return candidates.words[row][candidates.real[row]].tolist()


def test_a_batch_gets_its_own_words_topped_up_with_the_most_frequent(source_of):
    source, gold = source_of([[17, 4, 25], [12]]), torch.tensor([[15, END], [17, END]])
    assert shortlist(9).for_batch(source, gold).tolist() == [0, 1, 2, 3, 4, 5, 12, 15, 17]
    assert shortlist(2).for_batch(source, gold).tolist() == [0, 2, 4, 12, 15, 17]
    assert shortlist(None).for_batch(source, gold) is None


def test_neighbours_are_the_nearest_other_target_words_by_cosine():
    vectors = torch.randn(WORDS, 3, generator=torch.Generator().manual_seed(0))
    expanded = shortlist(8, expand=True)
    expanded.find_neighbours(vectors)
    for word, v in enumerate(vectors):
        others = {w: float(v @ vectors[w] / vectors[w].norm()) for w in range(3, TARGET_WORDS)}
        others.pop(word, None)
        assert expanded.neighbour[word] == max(others, key=others.get)


def test_neighbours_join_before_the_frequent_words(source_of):
    expanded = shortlist(6, expand=True)
    expanded.neighbour[25] = 19
    source = source_of([[25, 11, WORDS + 2]])
    assert expanded.for_batch(source, torch.tensor([[END]])).tolist() == [0, 1, 2, 3, 11, 19]
    assert listed(expanded.for_each_input(source, 3), 0) == [0, 1, 2, 25, 11, WORDS + 2, 19]


def test_an_inputs_candidates_are_its_own_and_hold_each_word_once(source_of):
    rows = [[17, 4, 17, 31], [12, 9, 8, 7, 12, 25]]
    source = source_of(rows)
    together = shortlist(9).for_each_input(source, 5)
    assert listed(together, 0) == [0, 1, 2, 3, 4, 17, 31]
    for index, row in enumerate(rows):
        alone = shortlist(9).for_each_input(source_of([row]), 5)
        assert listed(together, index) == listed(alone, 0)
    assert torch.equal(together.words.gather(1, together.source), source.words)
    assert together.real.gather(1, together.source).all()


def test_training_renormalises_over_the_shortlist_and_evaluation_does_not(untrained):
    writer = untrained("nallapati2016", "words-lvt2k", shortlist=10)
    network = writer.network
    batch = writer.collate([writer.pair(writer.read("it purred"), "cat hid")])
    (gold,), logits = batch.target, network.output(network.read(batch).features[0])
    words = network.shortlist.for_batch(batch.source, batch.target)
    assert len(words) == 10 and UNK in words
    right = logits[range(len(gold)), gold]
    assert_close(network.log_likelihood(batch)[0], right - logits.logsumexp(-1))
    assert_close(network.train().log_likelihood(batch)[0], right - logits[:, words].logsumexp(-1))
