"""Adam locks a wide dot-product attention on one word, while the loss goes on falling."""

import math
from itertools import islice

import pytest
import torch

from sumbook.corpora.prepared import Pairs, prepare
from sumbook.experiments.fast.trainer import FastTrainer
from sumbook.experiments.runs.networks import make_network
from sumbook.experiments.runs.summarizing import attention_spread
from sumbook.experiments.runs.training import flushing_denormals
from sumbook.nn.batch import collate
from sumbook.papers import get_paper
from sumbook.training.optimizers import WARM_UP

FEW_WORDS = {"vocabulary": 600, "target_vocabulary": None, "min_count": 1, "precision": "float32"}


def spread_after(updates, chapter, **changes):
    """Of the gpu recipe on the sample, in a run so short that its warm-up takes 100 updates."""
    paper, budget = get_paper(chapter), {"batch_size": 8, "examples": int(8 * 100 / WARM_UP)}
    recipe = paper.recipe_for(paper.headline, "gpu", overrides=FEW_WORDS | budget | changes)
    train = prepare("sample", recipe)
    pairs = Pairs(train, train.vocabulary())
    torch.manual_seed(1)
    network = make_network(paper.build, recipe, pairs.vocabulary).train()
    trainer = FastTrainer(network, pairs, [], collate, recipe, seed=1)
    with flushing_denormals():
        for size, batch in islice(trainer.batches(), updates):
            trainer.set_learning_rate()
            trainer.step(batch)
            trainer.state.history.examples += size
    return attention_spread(network, collate([pairs[row] for row in range(16)]))


@pytest.mark.parametrize("chapter", ["rush2015", "chopra2016"])
def test_attention_is_neither_one_hot_nor_uniform(chapter):
    assert 0.5 < spread_after(150, chapter) < 0.99


def test_ras_locks_if_its_keys_are_divided_by_only_the_root_of_the_width():
    assert spread_after(80, "chopra2016", key_scale=512**-0.5) < 0.05


def test_the_spread_is_the_entropy_as_a_share_of_a_uniform_attention_s(untrained, toy):
    writer, entropy, most = untrained("chopra2016", "ras-elman"), 0, 0
    pairs = [writer.pair(writer.read(source), summary) for source, summary in toy]
    for pair in pairs:
        for weights in writer.network.read(collate([pair])).scores[0].softmax(dim=-1).tolist():
            entropy -= sum(p * math.log(p) for p in weights if p)
            most += math.log(len(weights))
    assert attention_spread(writer.network, collate(pairs)) == pytest.approx(entropy / most, 1e-4)
    assert attention_spread(untrained("rush2015", "bow").network, collate(pairs)) is None
