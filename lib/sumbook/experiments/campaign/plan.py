"""From the runs that are wanted to the steps that this machine can take."""

import heapq
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib.util import find_spec
from pathlib import Path

from sumbook.corpora.store import split_file
from sumbook.experiments.campaign.tasks import Published, Task
from sumbook.experiments.records.record import Record
from sumbook.experiments.runs.model_files import CARD, MODEL
from sumbook.papers import get_paper


@dataclass(frozen=True)
class Step:
    task: Task
    state: str  # "missing", "outdated", or "model needed" if another step uses its model
    lacks: str = ""  # what this machine would need to take it


class Models:
    """The saved models on this machine: those of earlier runs, and the committed ones."""

    def __init__(self, runs: Path, weights: Path) -> None:
        self.runs, self.weights = runs, weights
        self._hashes: dict[tuple[Path, int], tuple[str, str]] = {}

    def of(self, record: Record) -> Path | None:
        """The folder of the model that a record scored."""
        run = record.run
        cards = [*self.runs.rglob(f"{MODEL}/{CARD}"), *self.weights.glob(f"{run.chapter}/{CARD}")]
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


def steps(tasks: Iterable[Task], published: Published, models: Models) -> list[Step]:
    """What is left of `tasks`, in order. A step follows the one whose model it uses."""
    found: dict[str, Step] = {}

    def add(task: Task, state: str) -> None:
        if (parent := task.parent) and parent.name not in found:
            record = published.current(parent)
            if record is None:
                add(parent, _state(parent, published))
            elif not parent.is_baseline and models.of(record) is None:
                add(parent, "model needed")
        inherited = found[parent.name].lacks if parent and parent.name in found else ""
        found.setdefault(task.name, Step(task, state, _lacks(task) or inherited))

    for task in tasks:
        if published.current(task) is None:
            add(task, _state(task, published))

    # Nothing is trained again for the sake of a step that cannot be taken.
    for step in reversed(list(found.values())):
        users = [
            s for s in found.values() if s.task.parent and s.task.parent.name == step.task.name
        ]
        if step.state == "model needed" and all(user.lacks for user in users):
            del found[step.task.name]
    return list(found.values())


def matching(tasks: Iterable[Task], patterns: Sequence[str]) -> list[Task]:
    """Those whose name or purpose holds one of the patterns, in which * stands for anything."""
    return [
        task
        for task in tasks
        if any(fnmatchcase(text, f"*{p}*") for p in patterns for text in (task.name, task.why))
    ]


def within(
    minutes: float, todo: Sequence[Step], seconds: Callable[[Task], float | None], workers: int
) -> list[Step]:
    """The steps expected to end in time, if each is given in turn to the first free worker."""
    free, ends, chosen = [0.0] * workers, {step.task.name: float("inf") for step in todo}, []
    for step in todo:
        task = step.task
        start = max(free[0], ends.get(task.parent.name, 0) if task.parent else 0)
        if (end := start + (seconds(task) or 0)) <= minutes * 60:
            heapq.heapreplace(free, end)
            ends[task.name] = end
            chosen.append(step)
    used = {step.task.parent.name for step in chosen if step.task.parent}
    return [step for step in chosen if step.state != "model needed" or step.task.name in used]


def _state(task: Task, published: Published) -> str:
    return "outdated" if task.name in published.records else "missing"


def _lacks(task: Task) -> str:
    kind = get_paper(task.chapter).task
    needed = [(task.tested_on, "test")] if task.tested_on else []
    if not task.tested_on or task.is_baseline:
        needed.append((task.corpus, "train"))
    for corpus, split in needed:
        if not split_file(corpus, split, kind):
            return f"the corpus {corpus}"
    if task.is_pretrained and not find_spec("transformers"):
        return "the package transformers"
    return ""
