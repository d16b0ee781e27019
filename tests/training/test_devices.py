import pytest
import torch

from sumbook.errors import UserError
from sumbook.training.devices import pick_device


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
