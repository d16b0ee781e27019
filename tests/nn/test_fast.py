"""The tuned subclasses, against the plain library that they stand for."""

import copy
from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from sumbook.corpora.reviews import Review, collate
from sumbook.experiments.fast import output, tuned
from sumbook.experiments.fast.by_hand import additive_scores
from sumbook.experiments.fast.dropout import FastDropout
from sumbook.experiments.fast.search import FastBeamSearch
from sumbook.nn.interface import Decoder, Readout
from sumbook.nn.output import WordSoftmax
from sumbook.nn.summarizer import Summarizer
from sumbook.papers import chapters, denil2014, get_paper
from sumbook.search.beam import BeamSearch
from sumbook.search.constraints import allowed_words
from sumbook.text.vocabulary import PAD, Vocabulary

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
    offset = output.Offset(torch.randn(13).double(), torch.randint(13, (7, 4)))
    written_out = offset.amounts.expand(7, 13).scatter(1, offset.exempt, 0) * with_offset
    plain = (h @ W.T + bias + written_out).log_softmax(-1)[range(7), gold]
    by_hand = output.LogLikelihood.apply(h, W, bias, gold, offset if with_offset else None)
    assert_close(by_hand, plain)
    for _ in range(2):  # the backward pass leaves what it saved alone
        found = torch.autograd.grad(by_hand, inputs, g, retain_graph=True)
        assert_close(found, torch.autograd.grad(plain, inputs, g, retain_graph=True))


@pytest.mark.parametrize("p", [0.01, 0.1, 0.5, 0.9])
def test_dropout_drops_each_unit_on_its_own_and_keeps_the_mean(p):
    torch.manual_seed(0)
    y = FastDropout(p)(torch.ones(50_001, 4))  # a row is the four parts of one draw
    assert y.unique().tolist() == pytest.approx([0, 1 / (1 - p)], rel=1e-3)
    dropped = (y == 0).float()
    assert dropped.mean(dim=0).tolist() == pytest.approx([p] * 4, abs=0.01)
    assert_close(dropped.T.corrcoef(), torch.eye(4), atol=0.02, rtol=0)
    assert (FastDropout(p).eval()(y) == y).all()


def batch_with_one_long_summary(writer, toy):
    rows = [*toy, ("the dog saw a cat . it hid", "the dog saw a cat on the mat all day")]
    return writer.collate([writer.pair(writer.read(source), summary) for source, summary in rows])


def use(writer, batch, search):
    """The training losses and their gradients, the validation losses, and what the search finds."""
    network, recipe = writer.network, writer.recipe
    torch.manual_seed(1)
    losses, counts = network.train()(batch)
    gradients = torch.autograd.grad(losses.sum(), [*network.parameters()], allow_unused=True)
    with torch.no_grad():
        candidates = network.eval().shortlist.for_each_input(batch.source, recipe.frequent_words)
        allowed = candidates.real & allowed_words(candidates.words, candidates.source, recipe)
        steps = network.stepper(batch.source, candidates)
        found = search(candidates.words, allowed, recipe, n_best=2).run(*steps)
        return losses, counts, gradients, network(batch), [list(map(tuple, f)) for f in found]


TRICKS = {"shortlist": 14, "calibrate_shortlist": True, "frequent_words": 6, "feedback": 0.4}
TRICKS |= {"target_vocabulary": 14, "min_length": 2, "no_unknown": True, "no_repeat": 1}


@each_summarizer
@pytest.mark.parametrize("tricks", [{}, TRICKS], ids=["bare", "with tricks"])
def test_a_tuned_summarizer_equals_the_plain_one(doubles, untrained, toy, chapter, variant, tricks):
    plain, fast = (untrained(chapter, variant, plain, **tricks) for plain in (True, False))
    assert type(plain.network) is Summarizer is not type(fast.network)
    assert plain.network.state_dict().keys() == fast.network.state_dict().keys()
    batch = batch_with_one_long_summary(plain, toy)
    assert_close(use(fast, batch, FastBeamSearch), use(plain, batch, BeamSearch))


def test_the_tuned_summarizer_decodes_less_padding(untrained, toy):
    writer, steps = untrained("chopra2016", "ras-elman"), []
    batch = batch_with_one_long_summary(writer, toy)
    writer.network.decoder.register_forward_pre_hook(lambda _, args: steps.append(args[0].numel()))
    writer.network(batch)
    assert (batch.target != PAD).sum() <= sum(steps) < 0.7 * batch.target.numel()


def test_the_tuned_convnet_equals_the_plain_one(doubles, toy):
    texts = [source for source, _ in toy] + ["", "the cat " * 30 + ". a dog ."]
    reviews = [Review.read(text, n % 2) for n, text in enumerate(texts)]
    vocabulary = Vocabulary.build(review.words for review in reviews)
    plain = denil2014.build(denil2014.Recipe(), vocabulary)

    def losses_and_gradients(network):
        losses, _ = network(collate(reviews, vocabulary))
        return losses, torch.autograd.grad(losses.sum(), [*network.parameters()])

    assert_close(losses_and_gradients(tuned(copy.deepcopy(plain))), losses_and_gradients(plain))


class MeanDecoder(Decoder):
    """It reads the memory directly, as a reader's own decoder may."""

    def __init__(self, embedding):
        super().__init__()
        self.embedding = embedding

    def start(self, memory):
        return ()

    def forward(self, previous, memory, state):
        mean = (memory.values * memory.mask[..., None]).sum(1) / memory.mask.sum(1, keepdim=True)
        y = self.embedding(previous)
        return Readout(torch.cat([y, mean[:, None].expand_as(y)], dim=-1), None, ())


class CoolSoftmax(WordSoftmax):
    def forward(self, features, words=None):
        return super().forward(features, words) / 2


@pytest.mark.parametrize("part", ["decoder", "output"])
def test_tuning_never_goes_round_a_readers_own_part(doubles, untrained, toy, part):
    plain = untrained("chopra2016", "ras-elman", plain=True)
    if part == "decoder":
        plain.network.decoder = MeanDecoder(plain.network.embedding)
    else:
        plain.network.output.__class__ = CoolSoftmax
    fast = replace(plain, network=tuned(copy.deepcopy(plain.network)))
    batch = batch_with_one_long_summary(plain, toy)
    assert_close(use(fast, batch, FastBeamSearch), use(plain, batch, BeamSearch))


@pytest.mark.parametrize(("key_size", "query_size"), [(1, 1), (7, 100), (100, 100)])
def test_additive_scores_equal_the_formula_however_large_its_terms(key_size, query_size):
    torch.manual_seed(0)
    keys, v, queries = inputs = [
        (size * torch.randn(shape)).requires_grad_()
        for size, shape in [(key_size, (3, 9, 5)), (1, (1, 5)), (query_size, (4, 3, 5))]
    ]
    score, g = additive_scores(keys, v), torch.randn(4, 3, 9)
    found = torch.stack([score(query)[:, 0] for query in queries])
    plain = ((keys + queries[:, :, None]).tanh() * v).sum(dim=-1)
    assert_close(found, plain)
    assert_close(torch.autograd.grad(found, inputs, g), torch.autograd.grad(plain, inputs, g))
