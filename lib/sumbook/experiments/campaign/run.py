"""Carrying out a plan, and publishing each record as its run ends."""

import json
import math
import shutil
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sumbook.errors import DIVERGED, UserError
from sumbook.experiments.campaign import grid_search, rate_search
from sumbook.experiments.campaign.commands import command
from sumbook.experiments.campaign.plan import Models, PlanEntry, entries
from sumbook.experiments.campaign.planned import PlannedRun, Published
from sumbook.experiments.campaign.workers import LOG, Workers
from sumbook.experiments.records.publish import objections, publish
from sumbook.experiments.records.record import RECORD, Record, load_records, read_record
from sumbook.experiments.runs.model_files import CARD, MODEL, TENSORS
from sumbook.files import write_whole
from sumbook.papers import get_paper
from sumbook.paths import RESULTS, WEIGHTS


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

    def entries(self) -> list[PlanEntry]:
        """What is left to do."""
        left = [planned for planned in self.wanted if planned.test]
        trials = [planned for planned in self.wanted if not planned.test]
        return entries([*left, *filter(self._is_due, trials)], self.published, self.models)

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

    def _is_due(self, trial: PlannedRun) -> bool:
        if trial.why == grid_search.WHY:
            return grid_search.is_due(trial, self.results)
        return rate_search.is_due(trial, self.published, self.results)

    def _store(self, trial: PlannedRun, record: Record | None) -> str:
        if trial.why == grid_search.WHY:
            return grid_search.store(trial, record, self.results)
        return rate_search.store(trial, record, self.published, self.results)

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
        if final := rate_search.final_for(planned):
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
                print(self._store(planned, record), flush=True)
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
        committed, before = self.weights / planned.chapter, self.published.records.get(planned.name)
        if before and (committed / CARD).is_file():
            run = json.loads((committed / CARD).read_bytes())["run"]
            if (run["variant"], run["weights"]) == (planned.variant, before.run.weights):
                files = (record.folder / MODEL / name for name in (TENSORS, CARD))
                write_whole(committed, {file.name: file.read_bytes() for file in files})
                print(f"replaced the committed model of {planned.chapter}", flush=True)
