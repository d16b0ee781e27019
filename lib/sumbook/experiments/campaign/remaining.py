"""Which runs have no current record yet, whether this machine can make them, and at what cost."""

import heapq
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from sumbook.corpora.store import split_file
from sumbook.errors import UserError
from sumbook.experiments.campaign.planned_run import PlannedRun, Published
from sumbook.experiments.records.provenance import describe_hardware
from sumbook.experiments.records.record import Record, Run
from sumbook.experiments.runs.model_files import BOOK, CARD, MODEL, locate
from sumbook.papers import get_paper


@dataclass(frozen=True)
class RemainingRun:
    """A run that is left to do, and why."""

    planned: PlannedRun
    state: str  # "missing", "outdated", or "model needed" if another run uses its model
    lacks: str = ""  # what this machine would need to run it


class Models:
    """The saved models on this machine: those of earlier runs, and the committed ones."""

    def __init__(self, runs: Path, weights: Path) -> None:
        self.runs, self.weights = runs, weights
        self._hashes: dict[tuple[Path, int], tuple[str, str]] = {}

    def of(self, record: Record) -> Path | None:
        """The folder of the model that a record scored."""
        run = record.run
        cards = [*self.runs.rglob(f"{MODEL}/{CARD}"), *self.weights.glob(f"*/{CARD}")]
        wanted = run.weights, json.dumps(run.recipe, sort_keys=True)
        return next((card.parent for card in cards if self._identity(card) == wanted), None)

    def _identity(self, card: Path) -> tuple[str, str] | None:
        try:
            if (key := (card, card.stat().st_mtime_ns)) not in self._hashes:
                run = json.loads(card.read_bytes())["run"]
                self._hashes[key] = run["weights"], json.dumps(run["recipe"], sort_keys=True)
        except (OSError, ValueError, KeyError):  # a damaged model is as good as none
            return None
        return self._hashes[key]


def remaining(
    wanted: Iterable[PlannedRun], published: Published, models: Models
) -> list[RemainingRun]:
    """What is left of `wanted`, in order. An entry follows the one whose model it uses."""
    found: dict[str, RemainingRun] = {}

    def add(planned: PlannedRun, state: str) -> None:
        if (parent := planned.parent) and parent.name not in found:
            record = published.current(parent)
            if record is None:
                add(parent, _state(parent, published))
            elif not parent.is_baseline and models.of(record) is None:
                add(parent, "model needed")
        inherited = found[parent.name].lacks if parent and parent.name in found else ""
        found.setdefault(planned.name, RemainingRun(planned, state, _lacks(planned) or inherited))

    for planned in wanted:
        if published.current(planned) is None:
            add(planned, _state(planned, published))

    # Nothing is trained again for the sake of a run that cannot be made.
    for entry in reversed(list(found.values())):
        name = entry.planned.name
        users = [e for e in found.values() if e.planned.parent and e.planned.parent.name == name]
        if entry.state == "model needed" and all(user.lacks for user in users):
            del found[name]
    return list(found.values())


def matching(runs: Iterable[PlannedRun], patterns: Sequence[str]) -> list[PlannedRun]:
    """Those whose name or purpose holds one of the patterns, in which * stands for anything."""
    return [
        run
        for run in runs
        if any(fnmatchcase(text, f"*{p}*") for p in patterns for text in (run.name, run.why))
    ]


def within(
    minutes: float,
    todo: Sequence[RemainingRun],
    seconds: Callable[[PlannedRun], float | None],
    workers: int,
) -> list[RemainingRun]:
    """The entries expected to end in time, if each is given in turn to the first free worker."""
    free, ends, chosen = [0.0] * workers, {entry.planned.name: float("inf") for entry in todo}, []
    for entry in todo:
        planned = entry.planned
        start = max(free[0], ends.get(planned.parent.name, 0) if planned.parent else 0)
        if (end := start + (seconds(planned) or 0)) <= minutes * 60:
            heapq.heapreplace(free, end)
            ends[planned.name] = end
            chosen.append(entry)
    used = {entry.planned.parent.name for entry in chosen if entry.planned.parent}
    return [e for e in chosen if e.state != "model needed" or e.planned.name in used]


def _state(planned: PlannedRun, published: Published) -> str:
    return "outdated" if planned.name in published.records else "missing"


def _lacks(planned: PlannedRun) -> str:
    kind = get_paper(planned.chapter).task
    needed = [(planned.tested_on, "test")] if planned.tested_on else []
    if not planned.tested_on or planned.is_baseline:
        needed.append((planned.corpus, "train"))
    for corpus, split in needed:
        if not split_file(corpus, split, kind):
            return f"the corpus {corpus}"
    if (start := planned.recipe.start_from) and not planned.tested_on:
        try:
            locate(start.removeprefix(BOOK))
        except UserError:
            return f"the model {start}"
    is_judged = "judged_rows" in planned.overrides | planned.decoding
    if (planned.is_pretrained or is_judged) and not find_spec("transformers"):
        return "the package transformers"
    return ""


def timed_on(device: str, records: Iterable[Record]) -> list[Record]:
    """The records from this very model of processor or GPU."""
    if device == "mps":  # a record does not tell it from the processor
        return []
    model = describe_hardware(device).partition(",")[0]  # without the number of threads
    return [r for r in records if r.run.provenance.hardware.partition(",")[0] == model]


class Costs:
    """What a run will cost: the recorded time of the runs most like it."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.timed = [(PlannedRun.of(record), record.run) for record in records]
        self.hardware: set[str] = set()  # of the records behind the estimates so far

    def seconds(self, planned: PlannedRun) -> float | None:
        """None unless its chapter has been timed at that scale, on the same corpora."""
        peers = [(other, run) for other, run in self.timed if _kind(other) == _kind(planned)]
        if not peers:
            return None
        best = max(_likeness(planned, other) for other, _ in peers)
        runs = [run for other, run in peers if _likeness(planned, other) == best]
        self.hardware |= {run.provenance.hardware for run in runs}
        return median(run.seconds * _budget_ratio(planned, run) for run in runs)

    @property
    def method(self) -> str:
        if not self.hardware:
            return "No run like these has been timed on such a device, so there is no estimate."
        return (
            "Each estimate is the median recorded time of the most similar runs, scaled to its "
            f"number of examples. They were timed on {'; '.join(sorted(self.hardware))}."
        )


def _kind(planned: PlannedRun) -> tuple[object, ...]:
    where = planned.chapter, planned.scale, planned.corpus, planned.tested_on
    return *where, planned.is_baseline, planned.is_pretrained


def _likeness(one: PlannedRun, other: PlannedRun) -> tuple[bool, bool, int]:
    names = one.overrides.keys() | other.overrides.keys()
    differences = sum(one.overrides.get(name) != other.overrides.get(name) for name in names)
    return one.variant == other.variant, one.decoding == other.decoding, -differences


def _budget_ratio(planned: PlannedRun, timed: Run) -> float:
    """How many times as long it trains as the timed run did."""
    if planned.parent or planned.is_baseline or "train" not in timed.data:
        return 1
    rows = timed.data["train"].rows
    budget = planned.recipe.examples or planned.recipe.epochs * rows
    return budget / timed.budget if timed.budget else 1
