"""Each path that was written for speed, against the plain lines that it stands for."""

import pytest
import torch
from torch.testing import assert_close

from sumbook.nn import log_loss, summarizer
from sumbook.nn.dropout import Dropout
from sumbook.nn.summarizer import shifted
from sumbook.papers import chapters, get_paper
from sumbook.text.vocabulary import PAD

each_summarizer = pytest.mark.parametrize(
    ("chapter", "variant"),
    [(c, v) for c in chapters() if get_paper(c).task == "summaries" for v in get_paper(c).variants],
)


@pytest.mark.parametrize("with_offset", [False, True])
def test_the_loss_by_hand_equals_autograd(with_offset):
    torch.manual_seed(0)
    h, W, bias = inputs = [
        (3 * torch.randn(shape)).double().requires_grad_() for shape in [(7, 5), (13, 5), (13,)]
    ]
    gold, g = torch.randint(13, (7,)), torch.randn(7).double()
    offset = torch.randn(7, 13).double() * with_offset
    plain = (h @ W.T + bias + offset).log_softmax(-1)[range(7), gold]
    tuned = log_loss.LogLikelihood.apply(h, W, bias, gold, offset if with_offset else None)
    assert_close(tuned, plain)
    for _ in range(2):  # the backward pass leaves what it saved alone
        found = torch.autograd.grad(tuned, inputs, g, retain_graph=True)
        assert_close(found, torch.autograd.grad(plain, inputs, g, retain_graph=True))


@pytest.mark.parametrize("p", [0.01, 0.1, 0.5, 0.9])
def test_dropout_drops_each_unit_on_its_own_and_keeps_the_mean(p):
    torch.manual_seed(0)
    y = Dropout(p)(torch.ones(50_001, 4))  # a row is the four parts of one draw
    assert y.unique().tolist() == pytest.approx([0, 1 / (1 - p)], rel=1e-3)
    dropped = (y == 0).float()
    assert dropped.mean(dim=0).tolist() == pytest.approx([p] * 4, abs=0.01)
    assert_close(dropped.T.corrcoef(), torch.eye(4), atol=0.02, rtol=0)
    assert (Dropout(p).eval()(y) == y).all()


def batch_with_one_long_summary(writer, toy):
    rows = [*toy, ("the dog saw a cat . it hid", "the dog saw a cat on the mat all day")]
    return writer.collate([writer.pair(writer.read(source), summary) for source, summary in rows])


@each_summarizer
def test_skipping_padding_changes_no_loss_and_no_gradient(
    untrained, toy, monkeypatch, chapter, variant
):
    writer = untrained(chapter, variant)
    network, batch = writer.network.double(), batch_with_one_long_summary(writer, toy)
    steps = []
    network.decoder.register_forward_pre_hook(lambda _, args: steps.append(args[0].numel()))

    def run():
        steps.clear()
        log_p = network.log_likelihood(batch)
        return log_p, torch.autograd.grad(log_p.sum(), [*network.parameters()], allow_unused=True)

    tuned = run()
    assert sum(steps) == 5 * 5 + 6 < batch.target.numel()
    monkeypatch.setattr(summarizer, "read_real", lambda d, y, m, real: d(y, m, d.start(m)))
    assert_close(tuned, run())


@each_summarizer
def test_hypotheses_that_share_a_memory_equal_those_with_a_copy(untrained, toy, chapter, variant):
    writer = untrained(chapter, variant)
    memory = writer.network.encode(batch_with_one_long_summary(writer, toy).source)
    copies = memory.rows(torch.arange(5).repeat_interleave(3))
    decoder, words = writer.network.decoder, torch.randint(2, 12, (15, 2))
    assert_close(*(decoder(words, m, decoder.start(copies)) for m in (memory, copies)))


@pytest.mark.parametrize("seed", range(4))
def test_feeding_back_only_the_rows_that_need_it_equals_feeding_all(untrained, toy, seed):
    writer = untrained("lopyrev2015", "simple", feedback=0.3)
    network, batch = writer.network, batch_with_one_long_summary(writer, toy)
    for parameter in network.parameters():
        parameter.data.normal_()
    memory, gold, real = network.encode(batch.source), shifted(batch.target), batch.target != PAD
    torch.manual_seed(seed)
    own, plain = real & (torch.rand(real.shape) < 0.3), gold.clone()
    for t in range(1, gold.shape[1]):
        features = network.decoder(plain[:, :t], memory, network.decoder.start(memory)).features
        plain[:, t] = network.output(features[:, -1]).argmax(dim=-1).where(own[:, t], gold[:, t])
    torch.manual_seed(seed)
    assert (plain != gold).any()
    assert network.feed_back(gold, memory, None, real).tolist() == plain.tolist()
