import pytest
import torch

from sumbook.errors import UserError
from sumbook.experiments.runs.devices import own_device, pick_device, pick_devices


def with_gpus(monkeypatch, count):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: count > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: count)


@pytest.mark.parametrize(("gpus", "expected"), [(0, "cpu"), (1, "cuda")])
def test_auto_takes_a_gpu_if_there_is_one(monkeypatch, gpus, expected):
    with_gpus(monkeypatch, gpus)
    assert pick_device("auto").type == expected


@pytest.mark.parametrize(
    ("gpus", "name", "message"),
    [(0, "cuda", "no such GPU"), (1, "cuda:1", "no such GPU"), (1, "gpu", "Valid: auto, cpu")],
)
def test_a_named_device_is_never_swapped(monkeypatch, gpus, name, message):
    with_gpus(monkeypatch, gpus)
    with pytest.raises(UserError, match=message):
        pick_device(name)


def test_each_process_gets_its_own_gpu(monkeypatch):
    with_gpus(monkeypatch, 4)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "3")
    monkeypatch.setenv("LOCAL_RANK", "2")
    assert [str(own_device(name)) for name in ("auto", "cpu")] == ["cuda:2", "cpu"]


@pytest.mark.parametrize(("name", "message"), [("auto", "a GPU each"), ("cuda:0", "cannot share")])
def test_processes_never_share_a_gpu(monkeypatch, name, message):
    with_gpus(monkeypatch, 2)
    with pytest.raises(UserError, match=message):
        pick_devices(name, 3)
