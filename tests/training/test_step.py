"""A step never waits for the device, and a 16-bit format changes only the rounding."""

import copy
import random
import threading

import pytest
import torch

from sumbook.corpora import reviews
from sumbook.corpora.prepared import Pairs, prepare
from sumbook.experiments import small_data
from sumbook.experiments.fast import precision, tuned
from sumbook.experiments.fast.trainer import FastTrainer, RowNumbers, prefetched
from sumbook.nn.batch import collate
from sumbook.papers import chapters, denil2014, get_paper
from sumbook.text.reading import TextSettings
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.loop import Trainer
from sumbook.training.settings import TrainingSettings

each_network = pytest.mark.parametrize(
    ("chapter", "variant"), [(c, v) for c in chapters() for v in get_paper(c).variants]
)
NOISE = {"dropout": 0.1, "swaps": 0.5, "feedback": 0.5}


@pytest.fixture
def network_and_batch(untrained, toy, monkeypatch):
    """The batch is on the host, as in training."""
    monkeypatch.setattr(small_data, "COMMON", 4)

    def make(chapter, variant, rows=slice(None), **noise):
        if chapter == "denil2014":
            texts = [reviews.Review.read(source, n % 2) for n, (source, _) in enumerate(toy)]
            words = Vocabulary.build(review.words for review in texts)
            torch.manual_seed(0)
            network = tuned(denil2014.build(denil2014.Recipe(), words))
            return network, reviews.collate(texts[rows], words)
        writer = untrained(chapter, variant, shortlist=12, calibrate_shortlist=True, **noise)
        batch = collate([writer.pair(writer.read(source), text) for source, text in toy[rows]])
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


def assert_alike(network, narrow, expected, found):
    assert found.dtype == torch.float32 and not torch.equal(found, expected)
    torch.testing.assert_close(found, expected, rtol=0.03, atol=0)
    a, b = (
        torch.cat([p.grad.flatten() for p in each.parameters() if p.grad is not None])
        for each in (network, narrow)
    )
    assert torch.cosine_similarity(a, b, dim=0) > 0.95
    assert b.norm().item() == pytest.approx(a.norm().item(), rel=0.1)  # so no scale is left in it


@each_network
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_16_bits_follow_float32(network_and_batch, monkeypatch, chapter, variant, dtype):
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # PyTorch emulates, oneDNN cannot
    network, batch = network_and_batch(chapter, variant)
    narrow = copy.deepcopy(network)
    expected = step(network, batch, clip=None)
    monkeypatch.setattr(precision, "matrix_format", lambda device, name: dtype)
    assert_alike(network, narrow, expected, step(narrow, batch, clip=None, precision="auto"))


@pytest.mark.gpu
@each_network
def test_a_gpu_s_16_bits_follow_float32(network_and_batch, chapter, variant):
    network, batch = network_and_batch(chapter, variant)
    narrow = copy.deepcopy(network).cuda()
    expected, found = step(network, batch), step(narrow, batch, precision="auto")
    assert_alike(network, narrow.cpu(), expected, found.cpu())


@pytest.mark.parametrize("has_it", [False, True])
def test_auto_takes_bfloat16_only_where_the_processor_has_it(monkeypatch, has_it):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_it})
    cpu = torch.device("cpu")
    assert precision.describe_precision(cpu, "auto") == ("bfloat16" if has_it else "float32")
    assert precision.describe_precision(cpu, "float32") == "float32"


@pytest.mark.parametrize(
    ("capability", "dtype"),
    [((6, 0), torch.float32), ((7, 5), torch.float16), ((9, 0), torch.bfloat16)],
    ids=["P100", "T4", "H100"],
)
def test_auto_takes_the_format_of_a_gpu_s_tensor_cores(monkeypatch, capability, dtype):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    assert precision.matrix_format(torch.device("cuda"), "auto") == dtype


@each_network
@pytest.mark.parametrize("clip", [0.05, None])
def test_the_tuned_trainer_makes_the_plain_one_s_updates(
    doubles, network_and_batch, chapter, variant, clip
):
    """The batches differ, so a table's gradient must forget the rows of the last one."""
    network, batch = network_and_batch(chapter, variant)
    _, other = network_and_batch(chapter, variant, rows=slice(1, 2))
    settings, weights = TrainingSettings(optimizer="sgd", momentum=0.5, clip=clip), []
    for kind in (Trainer, FastTrainer):
        trainer = kind(copy.deepcopy(network), [], [], list, settings, seed=1)
        torch.manual_seed(0)
        for each in (batch, other, batch):
            trainer.step(each)
        weights.append(trainer.model.state_dict())
    torch.testing.assert_close(*weights, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_from_row_numbers_is_the_plain_one(add_corpus, seed):
    draw = random.Random(seed)

    def text(longest):
        return " ".join(draw.choices([*"abcdefghijklmn", "."], k=draw.randint(1, longest)))

    add_corpus("mine", train=[(f"the {text(12)}", text(5)) for _ in range(40)])
    train = prepare("mine", TextSettings(vocabulary=12, target_vocabulary=8))
    pairs, rows = Pairs(train, train.vocabulary()), draw.sample(range(40), 9)
    torch.testing.assert_close(RowNumbers(pairs).collate(rows), collate([pairs[n] for n in rows]))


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
