import pytest
import torch

from sumbook.experiments.studies.nallapati2016 import pointer_measures


def pointer(untrained, switch, **changes):
    writer = untrained("nallapati2016", "words-lvt2k-ptr", min_length=2, max_length=2, **changes)
    writer.network.switch.v.bias.data.fill_(switch)
    return writer


@pytest.mark.parametrize("frequent", [None, 5])
def test_pointing_at_an_unknown_word_prints_it(untrained, frequent):
    writer = pointer(untrained, -100, no_repeat=1, no_unknown=True, frequent_words=frequent)
    written = writer.write([writer.read("Zebras quokka zebras"), writer.read("Emu gnu")])
    assert [sorted(text.split()) for text in written] == [["quokka", "zebras"], ["emu", "gnu"]]


@pytest.mark.parametrize(("switch", "pointed"), [(-100, 2), (100, 0)])
def test_the_pointers_use_and_accuracy(untrained, switch, pointed):
    writer = pointer(untrained, switch)
    rows = [("zebras zebras", "the zebras"), ("cat", "cat quokka")]
    pairs = [writer.pair(writer.read(source), summary) for source, summary in rows]
    measures = pointer_measures(writer, pairs, [best for (best,) in writer.search(pairs)])
    assert measures["pointer_use"].rows.tolist() == [[pointed, 2]] * 2
    assert measures["pointer_accuracy"].rows.tolist() == [[1, 1], [0, 0]]


def test_a_shortlist_limits_a_summary_to_frequent_and_source_words(untrained):
    writer = untrained("rush2015", "abs", frequent_words=4, no_repeat=1, min_length=4, max_length=4)
    (summary,) = writer.write([writer.read("it purred")])
    assert sorted(summary.split()) == ["<unk>", "cat", "it", "purred"]


def test_forced_decoding_gives_the_searchs_score_and_a_distribution_for_each_word(untrained):
    writer = untrained("rush2015", "abs", min_length=5, score_end=True)
    source = writer.read("A dog barked")
    ((best,),) = writer.search([writer.pair(source)])
    log_p, attention = writer.force(source, writer.vocabulary.decode(best.words))
    assert len(log_p) == 6 and sum(log_p) == pytest.approx(best.score, abs=1e-4)
    torch.testing.assert_close(torch.tensor(attention) @ torch.ones(3), torch.ones(5))
    assert untrained("rush2015", "bow").force(source, ["dog"]).attention is None
