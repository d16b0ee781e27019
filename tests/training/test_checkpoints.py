"""Runs that are killed, stopped or starved, and then go on."""

import errno
import itertools
import multiprocessing
import os
import random
import runpy
import signal
import sys
from dataclasses import replace
from unittest.mock import patch

import psutil
import pytest
import safetensors.torch
import torch

import sumbook
from sumbook.cli import main
from sumbook.errors import UserError
from sumbook.experiments.fast.trainer import FastTrainer
from sumbook.experiments.records.publish import objections
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs import checkpoints
from sumbook.experiments.runs.checkpoints import CHECKPOINT
from sumbook.experiments.runs.folder import claimed, unfinished
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.training import RunTrainer
from sumbook.files import write_whole

from tests.conftest import at_step, ctrl_c

PRELOAD = [
    "pytest",
    "torch._dynamo",
    "sumbook.experiments.runs.summarizing",
    "sumbook.experiments.studies.denil2014",
]
# 12 steps over three epochs, with a validation after every third or fourth.
SHORT = {"train_rows": 22, "valid_rows": 3, "test_rows": 2, "batch_size": 6, "examples": 66}
SHORT |= {"validate_every": 20, "dropout": 0.2, "schedule": "plateau", "patience": None}


def train(out, chapter="rush2015", variant=None, seed=1, **changes):
    options = {"variant": variant, "seed": seed, "device": "cpu", "overrides": SHORT | changes}
    sumbook.train(chapter, out, **options)
    return read_record(out)


def outcome(record):
    """The stored weights are rounded, but the losses show the last bit of those in training."""
    curve = [(p.examples, p.train_loss, p.valid_loss) for p in record.run.curve]
    return record.run.weights, curve, record.run.stopped_early, record.run.notes.get("resumed")


def interrupted(out, step=5, **options):
    with at_step(step, ctrl_c), pytest.raises(KeyboardInterrupt):
        train(out, **options)


def forked(function, *args):
    """Call a function of this file in a process that need not import PyTorch. Gives its status."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOAD)
    orders = {"ORDERS": (function.__name__, args)}
    process = context.Process(target=runpy.run_path, args=(__file__, orders, "forked"))
    process.start()
    process.join(timeout=300)
    status = process.exitcode
    process.kill()
    return status


def train_until_killed(out, moment):
    """Saves after every step, and dies at the `moment`th call of any function in training."""
    checkpoints.PERIOD = checkpoints.WORK_PER_SAVE = 0
    calls = itertools.count()

    def watch(*event):
        if next(calls) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    def fit(trainer):
        sys.setprofile(watch)
        history = FastTrainer.fit(trainer)
        sys.setprofile(None)
        return history

    RunTrainer.fit = fit
    train(out, examples=330, validate_every=50, learning_rate=0.05)
    (out / "calls").write_text(str(next(calls)))


def test_a_run_killed_at_twenty_random_moments_ends_as_an_unbroken_one(tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    assert forked(train_until_killed, whole, None) == 0
    calls, reached = int((whole / "calls").read_text()), set()
    for moment in random.Random(1).sample(range(calls // 15), 20):
        assert forked(train_until_killed, broken, moment) == -signal.SIGKILL
        reached.add(getattr(unfinished(broken), "examples", 0))
    assert forked(train_until_killed, broken, None) == 0
    assert len(reached) > 8 and int((broken / "calls").read_text()) < 0.9 * calls
    assert outcome(read_record(broken)) == outcome(read_record(whole))
    assert sorted(os.listdir(broken)) == sorted(os.listdir(whole))


@pytest.mark.parametrize(
    "options",
    [
        {"chapter": "rush2015", "optimizer": "sgd", "momentum": 0.5, "embedding_norm": 1},
        {"chapter": "chopra2016", "schedule": "linear"},
        {"chapter": "nallapati2016", "optimizer": "adadelta"},
        {"chapter": "lopyrev2015", "optimizer": "rmsprop", "feedback": 0.3},
        {"chapter": "denil2014", "optimizer": "adagrad", "learning_rate": 2, "patience": 1},
    ],
    ids=lambda options: options["chapter"],
)
def test_ctrl_c_saves_and_the_same_call_goes_on(tmp_path, capsys, options):
    interrupted(tmp_path / "broken", **options)
    assert unfinished(tmp_path / "broken").examples in range(26, 31)
    resumed = train(tmp_path / "broken", **options)
    assert "Resuming from" in capsys.readouterr().err
    assert outcome(resumed) == outcome(train(tmp_path / "whole", **options))
    assert not (tmp_path / "broken" / CHECKPOINT).exists()


def terminated(out):
    with at_step(2, lambda _: os.kill(os.getpid(), signal.SIGTERM)):
        train(out)


def test_sigterm_saves_and_then_ends_the_process(tmp_path):
    assert forked(terminated, tmp_path) == -signal.SIGTERM
    assert unfinished(tmp_path).examples in (10, 12)


def test_a_second_ctrl_c_does_not_wait(tmp_path):
    with (
        at_step(1, lambda _: [signal.raise_signal(signal.SIGINT) for _ in range(2)]),
        pytest.raises(KeyboardInterrupt),
    ):
        train(tmp_path)
    assert not (tmp_path / CHECKPOINT).exists()


def test_a_run_that_dies_while_scoring_trains_no_more(tmp_path):
    with (
        patch("sumbook.experiments.runs.summarizing.assess", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        train(tmp_path)
    with at_step(1, lambda _: pytest.fail("It trained again.")):
        assert train(tmp_path).run.examples == 66


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dropout": 0.3}, r"dropout was 0.2 \(now 0.3\)"),
        ({"seed": 2}, r"seed was 1 \(now 2\)"),
        ({"variant": "prefix"}, r"variant was abs \(now prefix\)"),
        ({"examples": 10}, "`examples` or `epochs` must allow more"),
    ],
)
def test_a_setting_that_cannot_change_is_refused_by_name(tmp_path, changes, message):
    interrupted(tmp_path)
    before = (tmp_path / CHECKPOINT).read_bytes()
    with pytest.raises(UserError, match=message):
        train(tmp_path, **changes)
    assert (tmp_path / CHECKPOINT).read_bytes() == before


def test_a_setting_that_can_change_is_applied_and_recorded(tmp_path, capsys):
    interrupted(tmp_path)
    seen = unfinished(tmp_path).examples
    rates, step = [], RunTrainer.step

    def watched(trainer, batch):
        rates.append(trainer.optimizer.param_groups[0]["lr"])
        return step(trainer, batch)

    with patch.object(RunTrainer, "step", watched):
        record = train(tmp_path, learning_rate=0.5, batch_size=4, examples=70, beam=1)
    assert "learning_rate was 0.01 (now 0.5)" in capsys.readouterr().err
    assert rates[0] == 0.5 and len(rates) >= (70 - seen) / 4
    assert (record.run.examples, record.run.recipe["beam"]) == (70, 1)
    changed = {"learning_rate": [0.01, 0.5], "batch_size": [6, 4], "examples": [66, 70]}
    assert record.run.notes["resumed"] == [{"until": seen, "changed": changed}]
    assert any("learning_rate changed midway" in reason for reason in objections(record))


def test_other_data_is_refused(tmp_path, add_corpus, toy):
    add_corpus("mine", train=toy, valid=toy, test=toy)
    line = ["train", "rush2015", "--corpus", "mine", "--out", str(tmp_path / "run")]
    with at_step(1, ctrl_c):
        assert main(line) == 130
    add_corpus("mine", train=toy[::-1])
    with pytest.raises(UserError, match="the training split has changed"):
        sumbook.train("rush2015", tmp_path / "run", corpus="mine")


def poison(model):
    next(model.parameters()).data.fill_(torch.nan)


def run_out_of_memory(model):
    raise torch.cuda.OutOfMemoryError


@pytest.mark.parametrize(
    ("trouble", "advice"),
    [
        (lambda: at_step(1, poison), "lower learning_rate"),
        (lambda: at_step(1, run_out_of_memory), "smaller batch_size.*last checkpoint"),
        (lambda: patch("os.fsync", side_effect=OSError(errno.ENOSPC, "Full")), "Free some space"),
    ],
)
def test_trouble_stops_with_advice_and_leaves_the_last_good_checkpoint(tmp_path, trouble, advice):
    interrupted(tmp_path)
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    with trouble(), patch.object(checkpoints, "PERIOD", 0), pytest.raises(UserError, match=advice):
        train(tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[:-1], "is damaged"),
        (lambda content: b"", "is damaged"),
        (lambda content: content[:-9] + bytes([content[-9] ^ 1]) + content[-8:], "is damaged"),
        (lambda content: content.replace(b'in_a_row\\": 0', b'in_a_row\\": 1'), "is damaged"),
        (lambda content: content.replace(b'"format":"1"', b'"format":"2"'), "Upgrade sumbook"),
    ],
)
def test_a_spoilt_checkpoint_is_named_and_kept(tmp_path, spoil, message):
    interrupted(tmp_path, step=1)
    (file := tmp_path / CHECKPOINT).write_bytes(spoil(file.read_bytes()))
    with pytest.raises(UserError, match=message):
        train(tmp_path)
    assert file.exists()


def test_a_checkpoint_of_another_shape_is_refused(tmp_path):
    interrupted(tmp_path, step=1)
    tensors, notes = checkpoints.unpack((file := tmp_path / CHECKPOINT).read_bytes(), file)
    tensors["weights/output.bias"] = torch.zeros(3)
    file.write_bytes(b"".join(checkpoints.pack(tensors, notes)))
    with pytest.raises(UserError, match=r"does not fit this model at output\.bias"):
        train(tmp_path)


def test_the_format_s_own_library_reads_a_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "NUMBERS_AT_ONCE", 4)
    tensors = {
        str(kind): torch.arange(15).view(3, 5).T.to(kind) for kind in checkpoints.SAFETENSORS_TYPES
    }
    tensors |= {"number": torch.tensor(1.5), "nothing": torch.zeros(0, 3)}
    (file := tmp_path / CHECKPOINT).write_bytes(b"".join(checkpoints.pack(tensors, {"a": "é"})))
    torch.testing.assert_close(safetensors.torch.load_file(file), tensors, rtol=0, atol=0)
    assert checkpoints.read_notes(file) == {"a": "é"}


def test_saving_holds_no_copy_of_the_checkpoint(tmp_path):
    tensors = {name: torch.ones(2**25) for name in "ab"}  # 256 MiB
    process, highest = psutil.Process(), 0
    before = process.memory_info().rss

    def watched(pieces):
        nonlocal highest
        for piece in pieces:
            highest = max(highest, process.memory_info().rss)
            yield piece

    write_whole(tmp_path, {CHECKPOINT: watched(checkpoints.pack(tensors, {}))})
    size = (tmp_path / CHECKPOINT).stat().st_size
    assert size > 2**28 and highest - before < size / 4
    (tmp_path / CHECKPOINT).unlink()


def test_two_runs_cannot_share_a_folder(tmp_path):
    with claimed(tmp_path), pytest.raises(UserError, match="Another run is using"):
        train(tmp_path, variant="prefix")
    train(tmp_path, variant="prefix")


def test_a_step_between_checkpoints_reads_nothing_from_the_device(tmp_path):
    """A tensor on the meta device has no values, so any read of one raises."""

    class Blind(torch.nn.Linear):
        def forward(self, batch):
            return self.weight[0], torch.ones(1, device="meta")

    class Enough(Exception):
        pass

    def enough(model):
        raise Enough

    overrides = {"optimizer": "sgd", "batch_size": 1, "clip": 1}
    job = Job.checked("rush2015", "abs", "smoke", tmp_path, device="cpu", overrides=overrides)
    job = replace(job, device=torch.device("meta"))
    with at_step(5, enough), pytest.raises(Enough):
        RunTrainer(job, job.run, Blind(1, 1), [[0]] * 9, [], list).complete()


if __name__ == "forked":
    name, args = globals()["ORDERS"]
    globals()[name](*args)
