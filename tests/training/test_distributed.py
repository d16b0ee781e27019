"""Real gloo processes on the loopback interface.

Importing PyTorch is the slow part, so they are forked from a server that has done it once. Each
runs this file under the name "rank", in the environment that torchrun would give it.
"""

import itertools
import multiprocessing
import os
import runpy
import signal
import sys
import time
from contextlib import suppress
from datetime import timedelta
from unittest.mock import patch

import pytest
import torch
import torch.distributed as dist
from torch import nn
from torch.testing import assert_close

from sumbook.cli import main
from sumbook.errors import UserError
from sumbook.experiments.fast.trainer import FastTrainer
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs import data_parallel, job, launch
from sumbook.experiments.runs.data_parallel import (
    DataParallelModel,
    WorkerFinished,
    is_main_process,
    joined,
    processes,
)
from sumbook.experiments.runs.running import run_under_torchrun
from sumbook.experiments.runs.training import RunTrainer
from sumbook.training import loop
from sumbook.training.settings import TrainingSettings

PRELOAD = [
    "pytest",
    "torch._dynamo",
    "sumbook.experiments.runs.summarizing",
    "sumbook.experiments.runs.classifying",
]


@pytest.fixture
def ranks(tmp_path):
    """Calls a function of this file in n processes. Returns their statuses and standard errors."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOAD)

    def call(n, function, *args):
        store = dist.TCPStore("127.0.0.1", 0, is_master=True)
        shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": store.port, "WORLD_SIZE": n}
        shared |= {"TORCHELASTIC_RUN_ID": "test", "TORCHELASTIC_USE_AGENT_STORE": True}
        shared |= {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
        started = []
        for rank in range(n):
            variables = shared | {"RANK": rank, "LOCAL_RANK": rank, "LOCAL_WORLD_SIZE": n}
            orders = {"ORDERS": (tmp_path, variables, function.__name__, args)}
            started.append(context.Process(target=runpy.run_path, args=(__file__, orders, "rank")))
            started[-1].start()
        for process in started:
            process.join(timeout=120)
        statuses = [process.exitcode for process in started]  # None for one that hangs
        for process in started:
            process.kill()
        return statuses, [(tmp_path / f"{rank}.err").read_text() for rank in range(n)]

    return call


def be_a_rank(folder, variables, function, args):
    os.chdir(folder)
    os.environ.update({name: str(value) for name, value in variables.items()})
    os.dup2(os.open(f"{variables['RANK']}.err", os.O_WRONLY | os.O_CREAT), 2)
    sys.exit(globals()[function](*args))


# An epoch is batches of 11, 11 and 3 rows (11, 11 and 1 for Denil, who holds two rows out), and
# the budget leaves one row for the very last. Nothing is random, and SGD hides no wrong scale.
PLAIN = {"train_rows": 25, "valid_rows": 3, "batch_size": 11, "examples": 51, "epochs": 1}
PLAIN |= {"optimizer": "sgd", "momentum": 0.5, "weight_decay": 0.01, "learning_rate": 0.1}
PLAIN |= {"schedule": "constant", "dropout": 0}
WORDS = PLAIN | {"swaps": 0, "feedback": 0, "bleu_rows": 0, "shortlist": 150, "clip": None}
CASES = {
    "rush2015/abs": WORDS | {"loss_per": "example", "clip": 5, "embedding_norm": 1},
    "rush2015/nnlm": WORDS | {"shared_embeddings": False, "embedding_norm": 1},
    "chopra2016/ras-elman": WORDS,
    "nallapati2016/words-lvt2k-ptr": WORDS | {"target_vocabulary": 100, "shortlist": 60},
    "lopyrev2015/simple": WORDS | {"shortlist": None},
    "denil2014/convnet": PLAIN | {"examples": 47},
}


def train_each(cases):
    """Each case's weights before they are rounded for saving, and its curve. Nothing is scored."""
    found = {}

    def fit_and_leave(trainer):
        model, curve = trainer.model, FastTrainer.fit(trainer).curve
        losses = [[point["train_loss"], point["valid_loss"]] for point in curve]
        found[name] = [p.detach() for p in model.parameters()], torch.tensor(losses)
        raise WorkerFinished

    for name, overrides in cases.items():
        out = f"{processes()}-{os.environ.get('RANK')}/{name}"
        settings = {"device": "cpu", "overrides": overrides, "processes": processes()}
        with patch.object(RunTrainer, "fit", fit_and_leave), suppress(WorkerFinished):
            run_under_torchrun(job.Job.checked(*name.split("/"), "smoke", out, **settings))
    return found


def train_together(cases):
    with joined():
        torch.save(train_each(cases), f"{dist.get_rank()}.pt")


@pytest.mark.parametrize(("n", "names"), [(2, list(CASES)), (3, ["chopra2016/ras-elman"])])
def test_several_processes_reach_the_weights_of_one(ranks, tmp_path, monkeypatch, n, names):
    cases = {name: CASES[name] for name in names}
    statuses, (first, *others) = ranks(n, train_together, cases)
    assert statuses == [0] * n, first
    assert "seed 1" in first and not any(others)
    assert [folder.name for folder in tmp_path.glob(f"{n}-*")] == [f"{n}-0"]

    monkeypatch.chdir(tmp_path)
    leader, *rest = (torch.load(f"{rank}.pt", weights_only=True) for rank in range(n))
    assert list(leader) == names
    assert_close(leader, train_each(cases), rtol=1e-5, atol=2e-6)
    assert_close(rest, [leader] * (n - 1), rtol=0, atol=0)


class Walker(nn.Module):
    """An example is a list of one place, and its loss is the distance to it."""

    def __init__(self):
        super().__init__()
        self.at = nn.Parameter(torch.zeros(()))

    def forward(self, batch):
        losses = (self.at - torch.tensor(batch)[:, 0]).abs()
        return losses, torch.ones_like(losses)


def walk(monitor=dict):
    """Steps of 1 towards 100. Validation's best is 3; the shares alone would say 1 and 100."""
    settings = TrainingSettings(optimizer="sgd", learning_rate=1, schedule="plateau", patience=2)
    model, valid = DataParallelModel(Walker(), list, seed=1), [[1.0], [100.0], [3.0], [3.0], [1.0]]
    trainer = FastTrainer(model, [[100.0]] * 2, valid, model.collate, settings, 1)
    trainer.other_scores = monitor
    return trainer.fit()


def walk_and_draw():
    with joined():
        torch.manual_seed(1)
        history = walk()
        losses = [point["train_loss"] for point in history.curve]
        torch.save([losses, history.stopped_early, torch.rand(4)], f"{dist.get_rank()}.pt")


def test_all_agree_on_the_schedule_and_the_stop_but_draw_their_own_numbers(ranks, tmp_path):
    assert ranks(2, walk_and_draw)[0] == [0, 0]
    first, second = (torch.load(tmp_path / f"{rank}.pt", weights_only=True) for rank in range(2))
    assert first[:2] == second[:2] == [[100, 99, 98, 97, 96], True]
    assert not torch.equal(first[2], second[2])


def score_slowly():
    with joined(), patch.object(data_parallel, "STEP_TIMEOUT", timedelta(seconds=2)):
        dist.barrier()
        walk()
        if not is_main_process():
            raise WorkerFinished
        time.sleep(2.5)
        open("scored", "w").close()
    return not os.path.exists("scored")


def test_the_others_wait_while_the_leader_scores_however_long_a_step_may_take(ranks):
    assert ranks(2, score_slowly)[0] == [0, 0]


def come_to_grief(victim, how):
    def monitor():
        if dist.get_rank() == victim:
            if how == "killed":
                os.kill(os.getpid(), signal.SIGKILL)
            raise UserError("The disk is full.")
        return {}

    with joined():
        walk(monitor)


@pytest.mark.parametrize("victim", [0, 1])
def test_a_process_that_dies_ends_the_other_with_an_error(ranks, victim):
    statuses, errors = ranks(2, come_to_grief, victim, "killed")
    assert (statuses[victim], statuses[1 - victim]) == (-signal.SIGKILL, 1)
    assert "RuntimeError" in errors[1 - victim]


def test_a_mistake_that_one_process_meets_stops_all_with_one_message(ranks):
    statuses, (first, second) = ranks(2, come_to_grief, 1, "mistake")
    assert statuses == [2, 2] and second == "sumbook: The disk is full.\n"
    assert "Error" not in first


def command(*lines):
    line = lines[int(os.environ["RANK"]) % len(lines)]
    return main(
        ["train", "rush2015", "--device=cpu", f"--out=run{os.environ['RANK']}", *line.split()]
    )


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["--set dropuot=1"], "Did you mean 'dropout'"),
        (["--set batch_size=1"], "cannot share a batch of 1"),
        (["--set train_rows=9", "--set train_rows=8"], "differ in their settings or their data"),
    ],
)
def test_a_mistake_that_all_meet_is_told_once(ranks, tmp_path, lines, message):
    statuses, errors = ranks(2, command, *lines)
    assert statuses == [2, 2] and not list(tmp_path.glob("run*"))
    (said,) = "".join(errors).splitlines()
    assert message in said


def launched(file, line):
    os.environ[data_parallel.MISTAKE_FILE] = file
    return command(line)


def test_the_launcher_raises_the_mistake_that_its_processes_met(ranks, monkeypatch):
    def instead_of_torchrun(words, environment):
        file = environment[data_parallel.MISTAKE_FILE]
        assert ranks(2, launched, file, " ".join(words[-2:])) == ([2, 2], ["", ""])
        return 1

    monkeypatch.setattr(launch, "_relay", instead_of_torchrun)
    with pytest.raises(UserError, match=r"^Unknown variant 'abz'"):
        launch.launch(2, ["--variant", "abz"])


def test_the_leader_runs_a_baseline_alone(ranks, tmp_path):
    assert ranks(2, command, "--variant prefix")[0] == [0, 0]
    (record,) = tmp_path.glob("run*/record.json")
    assert record.parent.name == "run0" and "torchrun" not in record.read_text()


def stopped_and_resumed():
    """The second process alone is signalled, and it has no copy of the leader's folder."""
    overrides = PLAIN | {"dropout": 0.3, "optimizer": "adam", "test_rows": 2}
    steps, step = itertools.count(1), loop.Trainer.step

    def watched(*args):
        if next(steps) == 3 and not is_main_process():
            signal.raise_signal(signal.SIGINT)
        return step(*args)

    def run(out):
        options = {"device": "cpu", "overrides": overrides, "processes": 2}
        with suppress(WorkerFinished):
            run_under_torchrun(
                job.Job.checked("rush2015", "abs", "smoke", f"{out}{dist.get_rank()}", **options)
            )

    with joined(), patch.object(loop.Trainer, "step", watched):
        with pytest.raises(KeyboardInterrupt):
            run("broken")
        run("broken")
        run("whole")


def test_a_signal_to_one_process_stops_all_and_they_go_on_exactly(ranks, tmp_path):
    statuses, (first, second) = ranks(2, stopped_and_resumed)
    assert statuses == [0, 0], first + second
    assert "Saved after 25 examples" in first and "Resuming" in first and not second
    broken, whole = (read_record(tmp_path / name).run for name in ("broken0", "whole0"))
    assert broken.weights == whole.weights
    assert [p.valid_loss for p in broken.curve] == [p.valid_loss for p in whole.curve]


if __name__ == "rank":
    be_a_rank(*globals()["ORDERS"])
