import math

import pytest
import torch

from sumbook.text.vocabulary import END, UNK


@torch.no_grad()
def test_the_mixture_equals_its_equation(untrained, toy):
    writer = untrained("free2026", "mixture")
    network = writer.network
    for source, summary in [*toy, ("the cat saw the cat", "the cat purred")]:
        batch = writer.collate([writer.pair(writer.read(source), summary)])
        out, x = network.read(batch), batch.source.words[0].tolist()
        for t, w in enumerate(batch.target[0].tolist()):
            s = network.switch.v(out.features[0, t]).sigmoid().item()
            generate = network.output(out.features[0, t]).softmax(-1).tolist()
            attention = out.scores[0, t].softmax(-1).tolist()
            w = w if w < len(generate) or w in x else UNK
            p = s * (generate[w] if w < len(generate) else 0)
            p += (1 - s) * sum(a for a, word in zip(attention, x) if word == w)
            assert network.log_likelihood(batch)[0, t] == pytest.approx(math.log(p), abs=1e-4)


@pytest.mark.parametrize("frequent", [None, 4])
@torch.no_grad()
def test_the_mixture_s_words_sum_to_one_in_the_search(untrained, toy, frequent):
    writer = untrained("free2026", "mixture")
    source = writer.collate([writer.pair(writer.read(text)) for text, _ in toy]).source
    candidates = writer.network.shortlist.for_each_input(source, frequent)
    step, state = writer.network.stepper(source, candidates)
    log_p, _ = step(torch.full((len(toy), 1), END), state, torch.arange(len(toy)))
    total = (log_p[:, 0].exp() * candidates.real).sum(dim=-1)
    torch.testing.assert_close(total, torch.ones(len(toy)))
