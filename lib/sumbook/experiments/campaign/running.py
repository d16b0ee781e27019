"""Making the runs side by side, each on a core or a GPU, and publishing each record as it comes."""

import json
import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import torch

from sumbook.errors import DIVERGED, UserError
from sumbook.experiments.campaign.planned_run import PlannedRun, Published
from sumbook.experiments.campaign.remaining import Models, RemainingRun, remaining
from sumbook.experiments.campaign.tuning import Search, final_for
from sumbook.experiments.records.publish import objections, publish
from sumbook.experiments.records.record import RECORD, Record, load_records, read_record
from sumbook.experiments.runs.devices import pick_device
from sumbook.experiments.runs.evaluate import evaluate_arguments
from sumbook.experiments.runs.job import train_arguments
from sumbook.experiments.runs.model_files import CARD, MODEL, TENSORS
from sumbook.files import write_whole
from sumbook.papers import get_paper
from sumbook.paths import PACKAGE, RESULTS, WEIGHTS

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


def command(run: PlannedRun, out: Path, device: str, trained: Path | None) -> list[str]:
    """`trained` holds a network that is trained already. A decoding always has one."""
    if run.tested_on:
        words = evaluate_arguments(str(trained), run.tested_on, run.decoding)
    else:
        place = run.chapter, run.variant, run.scale, run.corpus, run.seed
        words = train_arguments(*place, run.overrides, run.test)
        words += [f"--reuse={trained}"] if trained else []
    return [sys.executable, "-m", "sumbook", *words, f"--device={device}", f"--out={out}"]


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


@dataclass
class Campaign:
    """All that it knows is on disk, so it may be stopped at any time and started again."""

    out: Path
    results: Path = RESULTS
    weights: Path = WEIGHTS
    wanted: list[PlannedRun] = field(default_factory=list)
    failed: list[PlannedRun] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.out = self.out.resolve()
        self.models = Models(self.out, self.weights)
        self.published = Published(load_records(self.results))

    def entries(self) -> list[RemainingRun]:
        """What is left to do."""
        left = [planned for planned in self.wanted if planned.test]
        trials = (planned for planned in self.wanted if not planned.test)
        left += [t for t in trials if Search(t, self.results).is_due(t, self.published)]
        return remaining(left, self.published, self.models)

    def run(self, devices: Sequence[str], minutes: float = math.inf) -> None:
        """Nothing starts after `minutes`. A failure holds up only the runs that need its model."""
        deadline = time.monotonic() + minutes * 60
        with Workers(devices) as workers:
            while True:
                busy = [each.planned for each in workers.running]
                planned = self._next(busy) if workers.free and time.monotonic() < deadline else None
                if planned and self._has_ended(planned):
                    self._finish(planned, 0)
                elif planned:
                    print(f"started {planned.name}", file=sys.stderr, flush=True)
                    folder = self._folder(planned)
                    if (folder / RECORD).exists():  # it ended, but cannot be published
                        shutil.rmtree(folder)
                    words = command(planned, folder, workers.free[0], self._trained(planned))
                    workers.start(planned, words, folder.with_name(LOG))
                elif busy:
                    self._finish(*workers.wait())
                else:
                    return

    def _next(self, busy: Sequence[PlannedRun]) -> PlannedRun | None:
        left = self.entries()
        taken = {planned.name for planned in (*busy, *self.failed)}
        waiting = {entry.planned.name for entry in left}
        for run in (entry.planned for entry in left if not entry.lacks):
            if run.name not in taken and not (run.parent and run.parent.name in waiting):
                return run
        return None

    def _folder(self, planned: PlannedRun) -> Path:
        return self.out / planned.folder_name / "run"

    def _trained(self, planned: PlannedRun) -> Path | None:
        """The folder that holds this run's network, if another has trained it. That is its parent,
        or its own published run when only the decoding is outdated, or else a tuning run."""
        if planned.parent and (parent := self.published.current(planned.parent)):
            return parent.folder if planned.is_baseline else self.models.of(parent)
        if get_paper(planned.chapter).task == "labels":  # it has no decoding settings
            return None
        old = self.published.records.get(planned.name)
        if old and planned.trains_as(old) and (model := self.models.of(old)):
            return model
        if final := final_for(planned):
            folder = self._folder(final)
            if (folder / RECORD).exists() and (folder / MODEL / CARD).exists():
                return folder
        return None

    def _has_ended(self, planned: PlannedRun) -> bool:
        """Whether an earlier campaign finished this run, so that it has only to be published."""
        folder = self._folder(planned)
        if not (folder / RECORD).exists():
            return False
        record = read_record(folder)
        parent = planned.parent and self.published.current(planned.parent)
        same_model = not parent or parent.run.weights == record.run.weights
        saves_none = planned.tested_on or planned.is_baseline or planned.is_pretrained
        whole = saves_none or (folder / MODEL / CARD).exists()
        return bool(same_model and whole and not (planned.test and objections(record)))

    def _finish(self, planned: PlannedRun, status: int) -> None:
        """Store or publish what a command made, given its exit status."""
        folder = self._folder(planned)
        try:
            if not planned.test and status in (0, DIVERGED):
                record = None if status == DIVERGED else read_record(folder)
                print(
                    Search(planned, self.results).store(planned, record, self.published), flush=True
                )
            elif status == 0:
                self._publish(planned, read_record(folder))
            else:
                log = folder.with_name(LOG)
                last = log.read_text("utf-8", "replace").strip().splitlines()[-1:]
                raise UserError(" ".join([*last, f"See {log}."]))
            if any(entry.planned.name == planned.name for entry in self.entries()):
                raise UserError(f"The run in {folder} is not the one that was asked for.")
        except UserError as error:
            self.failed.append(planned)
            print(f"failed {planned.name}: {error}", file=sys.stderr, flush=True)

    def _publish(self, planned: PlannedRun, record: Record) -> None:
        old = self.published.current(planned)
        if old and old.run.weights == record.run.weights and self.models.of(old):
            print(f"retrained {old.id} {planned.name}: the same weights as before", flush=True)
            return
        # A run may leave several records: Denil's is also scored on the sentences people marked.
        for new, action in publish([record.folder], replace=True, root=self.results):
            print(f"{action} {new.id} {PlannedRun.of(new).name}", flush=True)
        if not planned.tested_on:
            self._update_committed_model(planned, record)  # it looks for the record replaced
        self.published = Published(load_records(self.results))
        if not planned.tested_on:
            self._drop_stale_decodings(planned, record)

    def _drop_stale_decodings(self, planned: PlannedRun, record: Record) -> None:
        """Delete the published decodings of the model that `record` replaces, and queue them."""
        for name, old in list(self.published.records.items()):
            made = PlannedRun.of(old, "published before")
            decodes_it = made.tested_on and made.parent and made.parent.name == planned.name
            if decodes_it and not (old.run.weights == record.run.weights and made.describes(old)):
                shutil.rmtree(old.folder)
                del self.published.records[name]
                self.wanted.insert(0, made.normal())
                print(f"removed {old.id} {made.name}: it decoded the old model", flush=True)

    def _update_committed_model(self, planned: PlannedRun, record: Record) -> None:
        """If book/weights holds the model that `record` replaces, overwrite it."""
        name = planned.variant if (self.weights / planned.variant).is_dir() else planned.chapter
        committed, before = self.weights / name, self.published.records.get(planned.name)
        if before and (committed / CARD).is_file():
            run = json.loads((committed / CARD).read_bytes())["run"]
            if (run["variant"], run["weights"]) == (planned.variant, before.run.weights):
                files = (record.folder / MODEL / name for name in (TENSORS, CARD))
                write_whole(committed, {file.name: file.read_bytes() for file in files})
                print(f"replaced the committed model of {name}", flush=True)
