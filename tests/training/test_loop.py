"""The loop, on a model of one number whose path can be worked out by hand."""

from contextlib import contextmanager
from dataclasses import replace

import pytest
import torch
from torch import nn

from sumbook.errors import UserError
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.training import RunTrainer
from sumbook.training.loop import Trainer, cap_embeddings, row_losses
from sumbook.training.optimizers import learning_rate
from sumbook.training.settings import TrainingSettings


class Walker(nn.Module):
    """An example is a list of places, and the loss is the distance to each. So with plain SGD a
    step moves the walker by exactly the learning rate."""

    def __init__(self):
        super().__init__()
        self.at, self.sizes = nn.Parameter(torch.zeros(())), []

    def forward(self, batch):
        self.sizes += [len(batch)] * self.training
        losses = [(self.at - torch.tensor(places)).abs().sum() for places in batch]
        return torch.stack(losses), torch.tensor([len(places) for places in batch])


def walk(goal, train=([100.0],), **changes):
    """Training pulls towards 100, and validation wants `goal`. Each point has the place, `at`."""
    settings = TrainingSettings(**{"optimizer": "sgd", "learning_rate": 1, "epochs": 8, **changes})
    trainer = Trainer(model := Walker(), train, [[goal]], list, settings, seed=1)
    trainer.other_scores = lambda: {"at": model.at.item()}
    return model, trainer.fit()


def run_trainer(folder, train, goal=1.0, followers=(), **changes):
    """The same walk, as a run makes it."""
    overrides = {"optimizer": "sgd", "learning_rate": 1, "schedule": "constant"} | changes
    overrides = {"clip": None, "validate_every": None, "patience": None} | overrides
    job = Job.checked("rush2015", "abs", "smoke", folder, device="cpu", overrides=overrides)
    return RunTrainer(replace(job, followers=followers), job.run, Walker(), train, [[goal]], list)


def path(history):
    return [point["at"] for point in history.curve]


def test_the_model_ends_with_its_best_weights_not_its_last():
    model, history = walk(goal=3.0)
    assert [point["valid_loss"] for point in history.curve] == [2, 1, 0, 1, 2, 3, 4, 5]
    assert [point["train_loss"] for point in history.curve] == list(range(100, 92, -1))
    assert (model.at.item(), history.stopped_early) == (3, False)


def test_a_run_saves_its_model_at_each_new_best_and_at_the_end(tmp_path):
    trainer, saved = run_trainer(tmp_path, [[100.0]], goal=3.0, epochs=8), []
    trainer.save_model = lambda run: saved.append((run.examples, trainer.network.at.item()))
    trainer.complete()
    assert saved == [(1, 1), (2, 2), (3, 3), (8, 3)]


@pytest.mark.parametrize("before", [False, True])
def test_denormals_are_flushed_in_training_and_the_setting_is_put_back(before, tmp_path):
    def flushed():
        return {"flushed": (torch.tensor(1e-30) * 1e-10).item() == 0}

    if not torch.set_flush_denormal(before):
        pytest.skip("this CPU cannot flush denormal numbers")
    try:
        trainer = run_trainer(tmp_path, [[1.0]], epochs=1)
        trainer.curve_figures = flushed
        assert trainer.complete().curve[0].flushed and flushed()["flushed"] == before
    finally:
        torch.set_flush_denormal(False)


def test_patience_stops_training_early():
    model, history = walk(goal=3.0, patience=2)
    assert (model.at.item(), history.examples, history.stopped_early) == (3, 5, True)
    assert not walk(goal=3.0, patience=5)[1].stopped_early  # the budget ended at that very point


def test_plateau_halves_the_rate_after_each_validation_without_a_gain():
    assert path(walk(goal=2.0, schedule="plateau", epochs=5)[1]) == [1, 2, 3, 3.5, 3.75]


def test_halving_starts_after_the_named_epoch():
    _, history = walk(goal=50.0, schedule="halving", halve_after=2, epochs=4)
    assert path(history) == [1, 2, 2.5, 2.75]


def test_the_linear_schedule_warms_up_and_falls_to_zero():
    settings = TrainingSettings(schedule="linear", learning_rate=2)
    rates = [learning_rate(settings, step / 100, 0, 0) for step in range(101)]
    peak = rates.index(max(rates))
    assert 0 < rates[0] < rates[1] and 0 < peak < 20 and rates[peak] <= 2
    assert rates[peak:] == sorted(rates[peak:], reverse=True) and rates[-1] == 0


def test_a_budget_in_examples_is_met_exactly():
    model, history = walk(50.0, [[100.0]] * 8, examples=21, batch_size=4, validate_every=10)
    assert model.sizes == [4, 4, 4, 4, 4, 1]
    assert [point["examples"] for point in history.curve] == [12, 20, 21]


@pytest.mark.parametrize(
    ("changes", "step"),
    [({}, 1), ({"loss_per": "example"}, 3), ({"loss_per": "example", "clip": 0.5}, 0.5)],
)
def test_the_size_of_a_step(changes, step):
    _, history = walk(50.0, [[100.0] * 2, [100.0] * 4], epochs=1, **changes)
    assert path(history) == [pytest.approx(step)]


@pytest.mark.parametrize("optimizer", ["adam", "sgd", "adadelta", "rmsprop", "adagrad"])
def test_every_optimizer_lowers_the_loss(optimizer):
    first, *_, last = walk(100.0, optimizer=optimizer, epochs=3)[1].curve
    assert last["valid_loss"] < first["valid_loss"]


def test_a_loss_that_is_not_finite_stops_with_advice():
    with pytest.raises(UserError, match="lower learning_rate"):
        walk(goal=float("nan"))


def test_row_losses_keep_the_order_given():
    table = row_losses(Walker(), [[1.0, 2.0, 3.0], [4.0], [5.0, 6.0]], list, batch_size=2)
    assert table.tolist() == [[6, 3], [4, 1], [11, 2]]


@pytest.mark.parametrize("shared", [True, False])
def test_the_cap_shortens_embeddings_and_spares_the_output_matrix(untrained, shared):
    network = untrained("rush2015", "abs", shared_embeddings=shared).network
    network.embedding.weight.data[3] = 0.01
    output = network.output.table.weight.clone()
    cap_embeddings(network, 0.5)
    for table in (network.embedding, network.decoder.E, network.decoder.G):
        assert table.weight.norm(dim=1).max().item() == pytest.approx(0.5, abs=1e-4)
    assert (network.embedding.weight[3] == 0.01).all()
    assert torch.equal(network.output.table.weight, output) != shared


def test_a_follower_hears_of_every_step_and_is_closed_even_if_training_fails(tmp_path):
    heard = []

    @contextmanager
    def follower(label, budget, history):
        try:
            yield lambda validated: heard.append((history.examples, validated, len(history.curve)))
        finally:
            heard.append((label, budget))

    options = {"followers": [follower], "epochs": 3, "validate_every": 2}
    run_trainer(tmp_path / "a", [[1.0]], **options).complete()
    assert heard == [(1, False, 0), (2, True, 1), (3, True, 2), ("abs, seed 1", 3)]
    with pytest.raises(UserError) as caught:
        run_trainer(tmp_path / "b", [[float("nan")]], **options).complete()
    assert heard[4:] == [(1, False, 0), ("abs, seed 1", 3)] and caught.value.status == 3
