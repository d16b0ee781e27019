"""Every network, on a device that is not PyTorch's default."""

import copy
from dataclasses import replace

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.testing import assert_close

from sumbook.corpora.reviews import Review, collate
from sumbook.experiments import small_data
from sumbook.experiments.fast import tuned
from sumbook.papers import chapters, denil2014, get_paper
from sumbook.saliency import reviews
from sumbook.saliency.summaries import source_scores
from sumbook.text.vocabulary import Vocabulary

SUMMARIZERS = [
    (chapter, variant)
    for chapter in chapters()
    if get_paper(chapter).task == "summaries"
    for variant in get_paper(chapter).variants
]
TRICKS = {"shortlist": 12, "calibrate_shortlist": True, "frequent_words": 5, "no_repeat": 1}
NOISE = {"dropout": 0.1, "swaps": 0.5, "feedback": 0.5}
BONUS = {"extractive_weights": (1.0, 0.5, 0.5, -1.0), "recombine": 2, "min_length": 2}
SELECTION = {"selection_weights": (1.0, 0.5), "min_length": 2}

each_summarizer = pytest.mark.parametrize(("chapter", "variant"), SUMMARIZERS)


def losses_and_gradients(network, batch):
    losses, _ = network.train()(batch)
    losses.sum().backward()
    return {"losses": losses.detach(), "gradients": [p.grad for p in network.parameters()]}


def use_summarizer(writer, toy):
    pairs = [writer.pair(writer.read(source), summary) for source, summary in toy]
    batch, network = writer.collate(pairs), writer.network
    found = [best for (best,) in writer.search(pairs)]
    return losses_and_gradients(network, batch) | {
        "validation": network.eval()(batch)[0].detach(),
        "saliency": source_scores(network, batch, 1),
        "summaries": [best.words for best in found],
        "scores": [best.score for best in found],
    }


@pytest.fixture
def use_convnet(toy):
    texts = [Review.read(source, n % 2) for n, (source, _) in enumerate(toy)]
    vocabulary = Vocabulary.build(review.words for review in texts)
    torch.manual_seed(0)
    original = tuned(denil2014.build(denil2014.Recipe(), vocabulary)).double()
    copies = [copy.deepcopy(original) for _ in range(2)]

    def use(device):
        network, batch = copies.pop().to(device), collate(texts, vocabulary, device)
        s = reviews.sentence_embeddings(network, batch)
        return losses_and_gradients(network, batch) | {
            "words": reviews.word_scores(network, batch),
            "sentences": reviews.sentence_scores(network, s, batch.sizes),
            "deletion": reviews.leave_one_out(network, s, batch.sizes),
        }

    return use


class NoStrays(TorchFunctionMode):
    """With `meta` as the default, a tensor made without naming its device lands there. Beside
    weights on a GPU, it would have landed on the CPU."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        assert not getattr(result, "is_meta", False), f"{function.__name__} names no device"
        return result


def test_the_check_catches_a_stray():
    with torch.device("meta"), NoStrays(), pytest.raises(AssertionError, match="arange"):
        torch.arange(3)


@each_summarizer
def test_a_summarizer_makes_every_tensor_beside_its_weights(
    untrained, toy, monkeypatch, chapter, variant
):
    monkeypatch.setattr(small_data, "COMMON", 4)  # or the toy vocabulary has no word to swap
    bonus = {"abs-plus": BONUS, "articles": SELECTION, "transformer-articles": SELECTION}.get(
        variant, {}
    )
    writer = untrained(chapter, variant, **TRICKS, **NOISE, **bonus)
    with torch.device("meta"), NoStrays():
        use_summarizer(writer, toy)
    left_behind = [
        name
        for part in writer.network.to("meta").modules()
        for name, value in vars(part).items()
        if isinstance(value, torch.Tensor)
    ]
    assert not left_behind


def test_the_convnet_makes_every_tensor_beside_its_weights(use_convnet):
    with torch.device("meta"), NoStrays():
        use_convnet("cpu")


@pytest.mark.gpu
@each_summarizer
def test_a_summarizer_on_a_gpu_equals_the_cpu(doubles, untrained, toy, chapter, variant):
    """In double precision, where neither TF32 nor rounding can reorder a beam. That leaves out
    the extractive bonus, which is single precision."""
    search = {
        "abs": {"recombine": 2},
        "articles": SELECTION,
        "transformer-articles": SELECTION,
    }.get(variant, {})
    writer = untrained(chapter, variant, **TRICKS, **search)
    moved = replace(writer, network=copy.deepcopy(writer.network).to("cuda"))
    found, expected = use_summarizer(moved, toy), use_summarizer(writer, toy)
    assert_close(found, expected, check_device=False, rtol=1e-5, atol=1e-6)


@pytest.mark.gpu
def test_the_convnet_on_a_gpu_equals_the_cpu(use_convnet):
    assert_close(use_convnet("cuda"), use_convnet("cpu"), check_device=False)
