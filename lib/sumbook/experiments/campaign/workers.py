"""Running commands side by side, each on a core or a GPU of its own."""

import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch

from sumbook.experiments.campaign.planned import PlannedRun
from sumbook.experiments.runs.devices import pick_device
from sumbook.paths import PACKAGE

RUNS_A_GPU = 4  # one of these small models leaves a GPU mostly idle
LOG = "log.txt"


def devices(name: str, workers: int | None, scale: str) -> list[str]:
    """A device for each worker. On a CPU, one thread each on every core gets the most done."""
    device = pick_device(name)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if device.type != "cuda":
        return [device.type] * (workers or (cores if device.type == "cpu" else 1) or 1)
    gpus = range(torch.cuda.device_count()) if device.index is None else [device.index]
    workers = workers or min(len(gpus) * (1 if scale == "paper" else RUNS_A_GPU), cores or 1)
    return [f"cuda:{gpus[worker % len(gpus)]}" for worker in range(workers)]


@dataclass(frozen=True)
class Running:
    planned: PlannedRun
    device: str
    process: subprocess.Popen[bytes]


class Workers:
    """On leaving the block, whatever still runs is stopped."""

    def __init__(self, devices: Sequence[str]) -> None:
        self.free, self.running = list(devices), list[Running]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for each in self.running:
            each.process.terminate()
        for each in self.running:
            try:
                each.process.wait(20)
            except subprocess.TimeoutExpired:
                each.process.kill()

    def start(self, planned: PlannedRun, command: list[str], log: Path) -> None:
        """On the device `free[0]`, with one thread."""
        code = [str(PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = os.environ | {
            **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")},
            "PYTHONPATH": os.pathsep.join(code),
            "PYTHONSAFEPATH": "1",  # nothing is imported from the working folder
        }
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as file:
            process = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
        self.running.append(Running(planned, self.free.pop(0), process))

    def wait(self) -> tuple[PlannedRun, int]:
        """The next run whose command ends, and its exit status."""
        while not (done := [each for each in self.running if each.process.poll() is not None]):
            time.sleep(0.1)
        self.running.remove(done[0])
        self.free.append(done[0].device)
        return done[0].planned, done[0].process.returncode
