"""Sampling, against the distribution that it should draw from."""

from collections import Counter

import pytest
import torch

from sumbook.papers import rush2015
from sumbook.search.sampling import Sampling
from sumbook.search.settings import SearchSettings
from sumbook.text.vocabulary import END, PAD

P = torch.tensor([0.0, 0.05, 0.1, 0.5, 0.2, 0.15])


def first_words(inputs, n_best, **settings):
    def step(previous, state, still_open):
        return P.log().repeat(*previous.shape, 1), ()

    words, source = torch.arange(len(P)).expand(inputs, -1), 1 + torch.arange(inputs)[:, None]
    search = Sampling(words, words != PAD, SearchSettings(max_length=2, **settings), n_best)
    search.source = source
    found = [hypothesis for each in search.run(step, ()) for hypothesis in each]
    assert len(found) == inputs * n_best
    for words, score, _ in found[:50]:  # a score is the model's own, whatever the temperature
        assert score == pytest.approx(P[[*words, END][:2]].log().sum().item(), abs=1e-5)
    counts = Counter([*hypothesis.words, END][0] for hypothesis in found)
    return torch.tensor([counts[word] / len(found) for word in range(len(P))])


@pytest.mark.parametrize(("inputs", "n_best"), [(2000, 1), (4, 500)])
@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({"temperature": 1}, P),
        ({"temperature": 0.5}, P**2),
        ({"temperature": 1e-44}, P == 0.5),
        ({"top_p": 0.8}, P * (P >= 0.15)),
        ({"temperature": 0.5, "top_p": 0.8}, P**2 * (P >= 0.2)),
        ({"temperature": 1, "min_length": 1}, P * (P != 0.1)),
    ],
)
def test_words_are_drawn_as_often_as_they_should_be(inputs, n_best, settings, weights):
    found = first_words(inputs, n_best, **settings)
    torch.testing.assert_close(found, weights / weights.sum(), atol=0.035, rtol=0)
    assert torch.equal(found == 0, weights == 0)


def test_the_seed_and_the_text_decide_a_sample_and_the_batch_does_not(untrained, toy):
    writer = untrained("nallapati2016", "words-lvt2k-ptr", embedding_scale=0.1, temperature=1)
    sources = [writer.read(text) for text, _ in toy]
    together = writer.write(sources)
    assert together == writer.write(sources, batch_size=1) == writer.write(sources[::-1])[::-1]
    assert together != writer.decoding({"sampling_seed": 2}).write(sources)


def test_a_reader_s_own_temperature_turns_no_sampling_on():
    class Recipe(rush2015.Recipe):
        temperature: float = 0.07

    assert rush2015.Recipe(temperature=0.07).samples and not Recipe().samples
