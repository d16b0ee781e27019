"""Taking the steps of a plan, and publishing each record as its run ends."""

import json
import math
import shutil
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sumbook.errors import UserError
from sumbook.experiments.campaign import rate_search
from sumbook.experiments.campaign.commands import bring, command, is_finished, run_folder
from sumbook.experiments.campaign.plan import Models, Step, steps
from sumbook.experiments.campaign.tasks import Published, Task
from sumbook.experiments.campaign.workers import LOG, Workers
from sumbook.experiments.records.publish import objections, publish
from sumbook.experiments.records.record import Record, load_records, read_record
from sumbook.experiments.runs.model_files import CARD, MODEL, TENSORS
from sumbook.files import write_whole
from sumbook.paths import RESULTS, WEIGHTS


@dataclass
class Campaign:
    """All that it knows is on disk, so it may be stopped at any time and started again."""

    out: Path
    results: Path = RESULTS
    weights: Path = WEIGHTS
    tasks: list[Task] = field(default_factory=list)
    failed: list[Task] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.out = self.out.resolve()
        self.models = Models(self.out, self.weights)
        self.published = Published(load_records(self.results))

    def steps(self) -> list[Step]:
        trials = [task for task in self.tasks if not task.test]
        left = [task for task in self.tasks if task.test]
        left += [task for task in trials if rate_search.is_due(task, self.published, self.results)]
        return steps(left, self.published, self.models)

    def run(self, devices: Sequence[str], minutes: float = math.inf) -> None:
        """Nothing starts after `minutes`. A failure holds up only the steps that need that run."""
        deadline = time.monotonic() + minutes * 60
        with Workers(devices) as workers:
            while True:
                busy = [each.task for each in workers.running]
                task = self._next(busy) if workers.free and time.monotonic() < deadline else None
                if task and self._prepare(task):
                    print(f"started {task.name}", file=sys.stderr, flush=True)
                    folder, trained = self._folder(task), self._trained(task)
                    workers.start(task, command(task, folder, workers.free[0], trained), folder)
                elif task or busy:
                    self._finish(task or workers.wait())
                else:
                    return

    def _next(self, busy: Sequence[Task]) -> Task | None:
        left = self.steps()
        taken = {task.name for task in (*busy, *self.failed)}
        waiting = {step.task.name for step in left}
        for task in (step.task for step in left if not step.lacks):
            if task.name not in taken and not (task.parent and task.parent.name in waiting):
                return task
        return None

    def _folder(self, task: Task) -> Path:
        return self.out / task.folder_name

    def _trained(self, task: Task) -> Path | None:
        """The folder of a run that has trained this task's network, if one is here: the published
        run, when only its decoding is outdated, or else a tuning run."""
        old = self.published.records.get(task.name)
        if old and not task.parent and task.trains_as(old) and (model := self.models.of(old)):
            return bring(old, model, self._folder(task) / "earlier")
        final = rate_search.final_for(task)
        if final is None or not is_finished(final, self._folder(final)):
            return None
        folder = run_folder(final, self._folder(final))
        return folder if (folder / MODEL / CARD).exists() else None

    def _prepare(self, task: Task) -> bool:
        """False if the run has ended already, and has only to be published."""
        folder = self._folder(task)
        parent = self.published.current(task.parent) if task.parent else None
        if is_finished(task, folder):
            record = read_record(run_folder(task, folder))
            same_model = parent is None or parent.run.weights == record.run.weights
            saves_none = task.tested_on or task.is_baseline or task.is_pretrained
            whole = saves_none or (record.folder / MODEL / CARD).exists()
            if same_model and whole and not (task.test and objections(record)):
                return False
            shutil.rmtree(folder)
        folder.mkdir(parents=True, exist_ok=True)
        if parent and not (is_finished(Task.of(parent), folder) and self._holds(folder, parent)):
            bring(parent, None if task.is_baseline else self.models.of(parent), folder)
        return True

    def _holds(self, folder: Path, record: Record) -> bool:
        return read_record(run_folder(Task.of(record), folder)).id == record.id

    def _finish(self, task: Task) -> None:
        folder = self._folder(task)
        log = (folder / LOG).read_text("utf-8", "replace") if (folder / LOG).exists() else ""
        try:
            if not task.test and (is_finished(task, folder) or "no longer finite" in log):
                ended = read_record(run_folder(task, folder)) if is_finished(task, folder) else None
                print(rate_search.store(task, ended, self.published, self.results), flush=True)
            elif is_finished(task, folder):
                self._publish(task, read_record(run_folder(task, folder)))
            else:
                last = [line for line in log.splitlines() if line.strip()][-1:]
                raise UserError(" ".join([*last, f"See {folder / LOG}."]))
            if any(step.task.name == task.name for step in self.steps()):
                raise UserError(f"The run in {folder} is not the one that was asked for.")
        except UserError as error:
            self.failed.append(task)
            print(f"failed {task.name}: {error}", file=sys.stderr, flush=True)

    def _publish(self, task: Task, record: Record) -> None:
        old = self.published.current(task)
        if old and old.run.weights == record.run.weights and self.models.of(old):
            print(f"retrained {old.id} {task.name}: the same weights as before", flush=True)
            return
        done = publish([record.folder], replace=True, root=self.results)
        for new, action in done:
            print(f"{action} {new.id} {Task.of(new).name}", flush=True)
        if not task.tested_on:
            self._follow(task, record, fresh={new.folder for new, _ in done})
        self.published = Published(load_records(self.results))

    def _follow(self, task: Task, record: Record, fresh: set[Path]) -> None:
        """What came from the model that this run replaces must not outlive it."""
        for old in self.published.records.values():
            made = Task.of(old, "published before")
            decodes_it = made.tested_on and made.parent and made.parent.name == task.name
            is_current = old.run.weights == record.run.weights and made.describes(old)
            if decodes_it and not is_current and old.folder not in fresh:
                shutil.rmtree(old.folder)
                self.tasks.insert(0, made.normal())
                print(f"removed {old.id} {made.name}: it decoded the old model", flush=True)

        committed, before = self.weights / task.chapter, self.published.records.get(task.name)
        if before and (committed / CARD).is_file():
            run = json.loads((committed / CARD).read_bytes())["run"]
            if (run["variant"], run["weights"]) == (task.variant, before.run.weights):
                files = (record.folder / MODEL / name for name in (TENSORS, CARD))
                write_whole(committed, {file.name: file.read_bytes() for file in files})
                print(f"replaced the committed model of {task.chapter}", flush=True)
