"""Whole runs in 16 bits on a GPU, in which some steps overflow."""

import itertools
import math
import signal
from unittest.mock import patch

import pytest
import torch

import sumbook
from sumbook.errors import UserError
from sumbook.experiments.fast.trainer import FastTrainer
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs import checkpoints, summarizing

pytestmark = pytest.mark.gpu
SHORT = {"train_rows": 20, "valid_rows": 3, "test_rows": 2, "batch_size": 4, "examples": 24}


def train(out, overflow_at=(), stop_at=None, **changes):
    steps, losses = itertools.count(1), FastTrainer.losses

    def spoilt(trainer, batch):
        step, (loss, count) = next(steps), losses(trainer, batch)
        if step == stop_at:
            signal.raise_signal(signal.SIGINT)
        return loss * (math.inf if step in overflow_at else 1), count

    settings = SHORT | {"precision": "auto"} | changes
    with patch.object(FastTrainer, "losses", spoilt):
        sumbook.train("rush2015", out, device="cuda", overrides=settings)
    return read_record(out).run


def test_an_overflow_costs_one_step_which_the_record_counts(tmp_path):
    last = train(tmp_path, overflow_at={2, 4}, validate_every=24).curve[-1]
    assert last.skipped_steps == 2 and 0 < last.train_loss < 20


def test_a_resumed_run_keeps_its_scale_and_its_count(tmp_path):
    for overflow_at in ({1, 2}, {1}):
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path, overflow_at, stop_at=2)
    stored = checkpoints.read_notes(tmp_path / checkpoints.CHECKPOINT)["loss_scale"]
    assert stored["scale"] == 1024 / 2**3
    assert train(tmp_path).curve[-1].skipped_steps == 3


def test_a_run_that_always_overflows_stops_and_names_the_cure(tmp_path):
    with pytest.raises(UserError, match="precision=float32"):
        train(tmp_path, overflow_at=range(99), examples=100, validate_every=100)


def test_validation_and_decoding_use_no_tensor_float(tmp_path):
    formats, row_losses = [], summarizing.row_losses

    def watched(*args):
        formats.append(torch.backends.cudnn.rnn.fp32_precision)
        return row_losses(*args)

    with (
        patch.object(summarizing, "row_losses", watched),
        patch("sumbook.training.loop.row_losses", watched),
    ):
        train(tmp_path, validate_every=24)
    assert formats == ["ieee"] * 3 and torch.backends.cudnn.rnn.fp32_precision == "tf32"
