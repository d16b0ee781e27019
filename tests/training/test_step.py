"""A step never waits for the device, and bfloat16 changes only the rounding."""

import copy
import threading

import pytest
import torch

from sumbook.corpora import reviews
from sumbook.experiments import small_data
from sumbook.experiments.fast import trainer, tuned
from sumbook.experiments.fast.trainer import FastTrainer, prefetched
from sumbook.nn.batch import collate
from sumbook.papers import chapters, denil2014, get_paper
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.settings import TrainingSettings

each_network = pytest.mark.parametrize(
    ("chapter", "variant"), [(c, v) for c in chapters() for v in get_paper(c).variants]
)
NOISE = {"dropout": 0.1, "swaps": 0.5, "feedback": 0.5}


@pytest.fixture
def network_and_batch(untrained, toy, monkeypatch):
    """The batch is on the host, as in training."""
    monkeypatch.setattr(small_data, "COMMON", 4)

    def make(chapter, variant, **noise):
        if chapter == "denil2014":
            texts = [reviews.Review.read(source, n % 2) for n, (source, _) in enumerate(toy)]
            words = Vocabulary.build(review.words for review in texts)
            torch.manual_seed(0)
            return tuned(denil2014.build(denil2014.Recipe(), words)), reviews.collate(texts, words)
        writer = untrained(chapter, variant, shortlist=12, calibrate_shortlist=True, **noise)
        batch = collate([writer.pair(writer.read(source), text) for source, text in toy])
        if writer.recipe.neighbours:
            assert writer.network.shortlist.neighbour_on_host.any()  # fetched once, and kept
        return writer.network.train(), batch

    return make


def step(network, batch, **changes):
    settings = TrainingSettings(**{"optimizer": "sgd", "clip": 1.0} | changes)
    return FastTrainer(network, [], [], list, settings, seed=1).step(batch)


def test_the_meta_device_refuses_whatever_would_wait():
    x = torch.ones(3, device="meta")
    for wait in (x.nonzero, x.cpu, x.sum().item, x.unique, lambda: x[x > 0]):
        with pytest.raises(RuntimeError):
            wait()


@each_network
def test_a_step_reads_nothing_back_from_the_device(network_and_batch, chapter, variant):
    """The `meta` device holds shapes and no values, so there any reading back is an error."""
    network, batch = network_and_batch(chapter, variant, **NOISE)
    assert step(network.to("meta"), batch).is_meta


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@each_network
def test_a_step_on_a_gpu_never_synchronises(network_and_batch, chapter, variant):
    network, batch = network_and_batch(chapter, variant, **NOISE)
    step(network.cuda(), batch, optimizer="adam", precision="auto")
    torch.cuda.set_sync_debug_mode("error")
    try:
        sums = step(network, batch, optimizer="adam", precision="auto")
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert sums.isfinite().all()


@each_network
def test_bfloat16_follows_float32(network_and_batch, monkeypatch, chapter, variant):
    if not trainer.has_bfloat16(torch.device("cpu")):  # PyTorch can emulate it, but oneDNN cannot
        monkeypatch.setattr(trainer, "has_bfloat16", lambda device: True)
        monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    network, batch = network_and_batch(chapter, variant)
    narrow = copy.deepcopy(network)
    expected, found = step(network, batch), step(narrow, batch, precision="auto")
    assert found.dtype == torch.float32 and not torch.equal(found, expected)
    torch.testing.assert_close(found, expected, rtol=0.03, atol=0)
    a, b = (
        torch.cat([p.grad.flatten() for p in each.parameters() if p.grad is not None])
        for each in (network, narrow)
    )
    assert torch.cosine_similarity(a, b, dim=0) > 0.95


@pytest.mark.parametrize("has_it", [False, True])
def test_auto_takes_bfloat16_only_where_the_processor_has_it(monkeypatch, has_it):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_it})
    for precision, narrow in {"auto": has_it, "float32": False}.items():
        with trainer.autocast(torch.device("cpu"), precision):
            assert torch.is_autocast_enabled("cpu") == narrow


def test_for_a_gpu_the_next_batch_is_made_before_it_is_asked_for():
    made = [threading.Event() for _ in range(3)]

    def batches():
        for n, event in enumerate(made):
            event.set()
            yield n
        raise OSError("unreadable")

    ahead = prefetched(batches(), torch.device("cuda"))
    assert next(ahead) == 0 and made[1].wait(30) and not made[2].is_set()
    assert [next(ahead), next(ahead)] == [1, 2]
    with pytest.raises(OSError, match="unreadable"):
        next(ahead)
