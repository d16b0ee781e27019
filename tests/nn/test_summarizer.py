import pytest
import torch
from torch.testing import assert_close

from sumbook.nn.summarizer import shifted
from sumbook.text.vocabulary import END, UNK


def batch_of(writer, source, summary, rows=1):
    return writer.collate([writer.pair(writer.read(source), summary)] * rows)


def test_only_a_pointer_keeps_an_unknown_word_and_only_if_the_source_has_it(untrained):
    texts = "the zebras saw zebras", "the zebras quokka"
    plain, pointer = (untrained("nallapati2016", v) for v in ("words", "words-lvt2k-ptr"))
    the, zebras = plain.vocabulary.ids["the"], len(plain.vocabulary) + 1

    target, pointed = plain.network.gold(batch_of(plain, *texts))
    assert target.tolist() == [[the, UNK, UNK, END]] and not pointed.any()

    target, pointed = pointer.network.gold(batch_of(pointer, *texts))
    assert target.tolist() == [[the, zebras, UNK, END]]
    assert pointed[0].nonzero().tolist() == [[1, 1], [1, 3]]


def test_one_input_in_ten_is_the_models_own_word(untrained):
    writer = untrained("lopyrev2015", "simple", feedback=0.1)
    network, batch = writer.network, batch_of(writer, "a dog barked", "dog sat on mat", rows=1000)
    own = writer.vocabulary.ids["purred"]
    network.output.bias.data[own] = 100
    gold = shifted(batch.target)
    fed = network.feed_back(gold, network.encode(batch.source), None, batch.target != 0)
    assert (fed[:, 0] == END).all() and ((fed == gold) | (fed == own)).all()
    assert (fed[:, 1:] == own).float().mean() == pytest.approx(0.1, abs=0.02)
    assert (fed[:, 1:] == own).all(dim=1).sum() < 3  # drawn for each word, not for each row


@pytest.mark.parametrize("words", [None, torch.tensor([2, 5, 7, 11])])
def test_a_word_fed_back_is_the_best_after_the_words_fed_before_it(untrained, words):
    writer = untrained("lopyrev2015", "simple", feedback=0.999999)
    network, batch = writer.network, batch_of(writer, "a dog barked", "dog sat on mat")
    for parameter in network.parameters():
        parameter.data.normal_()
    memory = network.encode(batch.source)
    fed = network.feed_back(shifted(batch.target), memory, words, batch.target != 0)
    logits = network.output(network.decoder(fed, memory, network.decoder.start(memory)).features)
    allowed = range(len(network.output)) if words is None else words.tolist()
    assert fed[0, 1:].tolist() == [max(allowed, key=step.__getitem__) for step in logits[0, :-1]]


@pytest.mark.parametrize("noise", ["feedback", "dropout"])
def test_feedback_and_dropout_act_in_training_alone(untrained, noise):
    plain = untrained("lopyrev2015", "simple")
    noisy = untrained("lopyrev2015", "simple", **{noise: 0.9}).network
    batch = batch_of(plain, "a dog barked", "dog sat on mat")
    expected = plain.network.log_likelihood(batch)
    assert_close(noisy.log_likelihood(batch), expected)
    assert not torch.allclose(noisy.train().log_likelihood(batch), expected)


def test_uniform_weights_leave_the_bias_at_the_log_frequencies(untrained):
    writer = untrained("lopyrev2015", "simple", uniform_init=0.1, frequency_bias=True)
    bias, ids = writer.network.output.bias, writer.vocabulary.ids
    assert bias.exp().sum().item() == pytest.approx(1)
    assert bias[END] > bias[ids["cat"]] > bias[ids["dog"]] > bias[ids["purred"]]
    assert all(p.abs().max() <= 0.1 for p in writer.network.parameters() if p is not bias)
