import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from sumbook.experiments.fast import precision
from sumbook.experiments.fast.trainer import FastTrainer
from sumbook.text.vocabulary import PAD, UNK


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


MODELS = [("nallapati2016", "words-lvt2k"), ("nallapati2016", "words-lvt2k-ptr")]
MODELS += [("free2026", "articles")]
LISTED = {"shortlist": 5, "calibrate_shortlist": True}
each_softmax = pytest.mark.parametrize(
    "softmax", [{"shortlist": None}, LISTED], ids=["V", "listed"]
)


def batch_of(writer, toy):
    return writer.collate([writer.pair(writer.read(text), summary) for text, summary in toy[1::2]])


@each_softmax
@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize(("chapter", "variant"), MODELS)
def test_a_fourth_argument_has_the_main_loss_s_logits(
    untrained, toy, chapter, variant, plain, softmax
):
    writer, seen = untrained(chapter, variant, plain=plain, dropout=0.3, **softmax), []
    network, batch = writer.network.train(), batch_of(writer, toy)
    network.extra_loss = lambda out, memory, target, found: seen.append(found) or -found.log_p
    log_p, real = network.log_likelihood(batch), batch.target != PAD
    ((logits, words, gold, used),) = seen

    assert (len(words) < len(network.output)) == bool(softmax["shortlist"])
    assert torch.equal(words[gold], batch.target.where(batch.target < len(network.output), UNK))
    assert torch.equal(used[real], log_p[real])
    (gradient,) = torch.autograd.grad(log_p.sum(), logits)  # so the loss came through them
    assert gradient[real].any()
    if not network.switch:
        assert_close(F.cross_entropy(logits[real], gold[real], reduction="none"), -log_p[real])


def test_a_fourth_parameter_with_a_default_is_left_to_it(untrained, toy):
    writer, seen = untrained("nallapati2016", "words-lvt2k-ptr"), []
    writer.network.extra_loss = lambda o, m, t, weight=2: seen.append(weight) or peak(o, m, t)
    writer.network.train()(batch_of(writer, toy))
    assert seen == [2]


@each_softmax
@pytest.mark.parametrize("plain", [True, False])
def test_label_smoothing_has_pytorch_s_gradient_and_reports_the_likelihood(
    untrained, toy, plain, softmax
):
    writer, seen = untrained(*MODELS[0], plain=plain, label_smoothing=0.2, **softmax), []
    network, batch = writer.network.train(), batch_of(writer, toy)
    network.extra_loss = lambda out, memory, target, found: seen.append(found) or 0 * found.log_p
    loss, weights = network(batch)[0].sum(), list(network.parameters())
    logits, gold = (x[batch.target != PAD] for x in (seen[0].logits, seen[0].gold))
    assert_close(loss, F.cross_entropy(logits, gold, reduction="sum"))
    smoothed = F.cross_entropy(logits, gold, reduction="sum", label_smoothing=0.2)
    expected = torch.autograd.grad(smoothed, weights, retain_graph=True)
    assert_close(torch.autograd.grad(loss, weights), expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize(("chapter", "variant"), MODELS)
def test_smoothing_in_16_bits_follows_32(untrained, toy, monkeypatch, chapter, variant, plain):
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    sums = []
    for dtype in (torch.float32, torch.bfloat16):
        monkeypatch.setattr(precision, "matrix_format", lambda device, name, dtype=dtype: dtype)
        writer = untrained(chapter, variant, plain=plain, label_smoothing=0.1, **LISTED)
        trainer = FastTrainer(writer.network.train(), [], [], list, writer.recipe, seed=1)
        sums.append(trainer.step(batch_of(writer, toy)))
    assert_close(*sums, rtol=0.03, atol=0)
