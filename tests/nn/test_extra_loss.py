import pytest
import torch
from torch.testing import assert_close

from sumbook.text.vocabulary import PAD


def peak(out, memory, target):
    return 3 * out.scores.softmax(dim=-1).amax(dim=-1)


@pytest.mark.parametrize("plain", [True, False])
def test_an_extra_loss_adds_to_the_gradient_and_to_no_reported_loss(untrained, toy, plain):
    writer = untrained("nallapati2016", "words-lvt2k-ptr", plain=plain)
    batch = writer.collate([writer.pair(writer.read(text), summary) for text, summary in toy])
    network = writer.network.train()
    weights = list(network.parameters())

    likelihood, _ = network(batch)
    extra = peak(network.read(batch), None, None)[batch.target != PAD]
    expected = torch.autograd.grad(likelihood.sum() + extra.sum(), weights)

    network.extra_loss = peak
    losses, _ = network(batch)
    assert torch.equal(losses, likelihood)
    assert_close(torch.autograd.grad(losses.sum(), weights), expected, rtol=1e-4, atol=1e-5)

    network.extra_loss = lambda *given: peak(*given).sum(dim=1)
    with pytest.raises(ValueError, match="a loss for each word"):
        network(batch)
    assert_close(network.eval()(batch)[0], likelihood)
