"""The search that chooses a variant's learning rate, on validation data.

Each candidate gets a short trial. On a scale's own corpus the candidates are three rates. A short
run rewards quick learning and ends before any overfitting, so its winner is only a challenger:
whole runs, the finals, decide between it and the middle rate.

In the second arm they are a grid of rates and initial scales. One pass cannot overfit, so the short
trials decide. They still favour a quick start, and may choose a higher rate than whole runs would.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Literal

from pydantic import Field

from sumbook.experiments.campaign.all_runs import all_runs
from sumbook.experiments.campaign.planned_run import PlannedRun, Published
from sumbook.experiments.records.identity import AFTER_TRAINING, fingerprint
from sumbook.experiments.records.record import Record, Stored
from sumbook.experiments.replication import get_replication
from sumbook.files import read_versioned, write_whole
from sumbook.paths import RESULTS

FACTORS = (0.5, 1, 2)  # of the headline variant's rate
SHORTER = 6  # a short trial has this many times fewer examples than a whole run
CLOSE = 0.02  # nats. One run cannot tell apart two rates whose losses are this close.
GRID = list(product((0.006, 0.012), (0.25, 1.0)))
GRID_EXAMPLES = 60_000  # in a trial: an eighth of a pass
AXES = ("learning_rate", "embedding_scale")

Candidate = tuple[float, ...]  # a value for the first of `AXES` or, in a grid, for both
Losses = dict[Candidate, float | None]  # None where training diverged


class Trial(Stored):
    variant: str
    rate: float
    recipe: str  # a hash of the variant's other training settings, at the time
    loss: float | None  # on validation data, in nats; None if training diverged
    examples: int
    commit: str | None
    embedding_scale: float | None = Field(None, exclude_if=lambda scale: scale is None)

    @property
    def candidate(self) -> Candidate:
        return (self.rate,) if self.embedding_scale is None else (self.rate, self.embedding_scale)


class Trials(Stored):
    """The file that the searches of a chapter's variants share."""

    format: Literal[1, 2] = 2  # 1 has no finals and, for a grid, no scale or rates
    chapter: str
    scale: str = "cpu"
    corpus: str
    rates: list[float] = Field(default_factory=list)  # none for a grid
    trials: list[Trial]  # short runs
    finals: list[Trial] = Field(default_factory=list)  # whole runs

    @classmethod
    def read(cls, file: Path) -> "Trials":
        advice = "Delete it, and tune that chapter again."
        stored = read_versioned(file, cls, "a search for rates", advice)
        return stored.model_copy(update={"format": 2})

    def write(self, file: Path) -> None:
        write_whole(file.parent, {file.name: f"{self.model_dump_json(indent=1)}\n".encode()})


class Search:
    """The search for the variant of `run`, as far as it had got when this was made."""

    def __init__(self, run: PlannedRun, root: Path = RESULTS):
        self.variant = variant = replace(run, overrides={}, why="", test=True)
        self.is_grid = run.corpus == get_replication(run.chapter).second_arm
        self.axes = AXES if self.is_grid else AXES[:1]
        name = f"grid-{run.corpus}" if self.is_grid else f"tuning-{run.scale}"
        self.file = root / run.chapter / f"{name}.json"
        # A stored search keeps its rates, so that adopting its choice does not call for another.
        self.stored = Trials.read(self.file) if self.file.exists() else self._new()
        self.candidates: list[Candidate] = [(rate,) for rate in self.stored.rates] or [*GRID]
        free = {*AFTER_TRAINING, *self.axes}
        self.recipe = fingerprint(variant.recipe.model_dump(exclude=free, exclude_defaults=True))

    def _new(self) -> Trials:
        run = replace(self.variant, variant=get_replication(self.variant.chapter).headline)
        factors = () if self.is_grid else FACTORS
        rates = [float(f"{run.recipe.learning_rate * factor:.3g}") for factor in factors]
        return Trials(
            chapter=run.chapter, scale=run.scale, corpus=run.corpus, rates=rates, trials=[]
        )

    def candidate_of(self, run: PlannedRun) -> Candidate:
        return tuple(getattr(run.recipe, axis) for axis in self.axes)

    def trial(self, candidate: Candidate, whole: bool = False) -> PlannedRun:
        recipe, overrides = self.variant.recipe, dict[str, float](zip(self.axes, candidate))
        if not whole and (self.is_grid or recipe.examples):
            examples = GRID_EXAMPLES if self.is_grid else recipe.examples // SHORTER
            overrides |= {"examples": examples, "validate_every": examples}
        elif not whole:
            overrides["epochs"] = max(recipe.epochs // SHORTER, 1)
        if hasattr(recipe, "beam"):
            overrides |= {"beam": 1, "bleu_rows": 0}  # only the loss counts
        why = "tuning" + ", whole run" * whole + ", second arm" * self.is_grid
        return replace(self.variant, overrides=overrides, why=why, test=False)

    def losses(self, whole: bool = False) -> Losses:
        """Of each candidate that was tried with today's recipe."""
        found = self.stored.finals if whole else self.stored.trials
        same = self.variant.variant, self.recipe
        return {t.candidate: t.loss for t in found if (t.variant, t.recipe) == same}

    def good(self, candidates: list[Candidate], whole: bool = False) -> list[Candidate] | None:
        """The best, and then any that cannot be told from it. None until all have been tried."""
        if not set(candidates) <= set(tried := self.losses(whole)):
            return None
        ranked = sorted((loss, each) for each in candidates if (loss := tried[each]) is not None)
        close = 0 if self.is_grid else CLOSE
        return [each for loss, each in ranked if loss <= ranked[0][0] + close]

    def finalists(self) -> list[Candidate]:
        """The middle rate and its challenger, if the short trials give one."""
        middle, good = self.candidates[len(self.candidates) // 2], self.good(self.candidates)
        return [middle, good[0]] if good and middle not in good and not self.is_grid else []

    def choice(self) -> list[Candidate] | None:
        """What the recipe may have, best first, or None if the search is unfinished."""
        finalists = self.finalists()
        return self.good(finalists or self.candidates, whole=bool(finalists))

    def is_due(self, trial: PlannedRun, published: Published) -> bool:
        """A published run at a finalist's rate serves as its final."""
        candidate = self.candidate_of(trial)
        if not _is_whole(trial):
            return candidate not in self.losses()
        served = candidate == self.candidate_of(self.variant) and published.current(self.variant)
        return candidate in self.finalists() and not (served or candidate in self.losses(True))

    def store(self, trial: PlannedRun, record: Record | None, published: Published) -> str:
        """Add a run to the file, and say how it went. One that diverged has no record."""
        whole, new = _is_whole(trial), self._summary(trial, record)
        rival = published.current(self.variant) if whole else None
        copied = [self._summary(self.variant, rival)] if rival else []  # a new rate replaces it
        stage = "finals" if whole else "trials"
        latest = {(t.variant, t.candidate): t for t in (*getattr(self.stored, stage), *copied, new)}
        kept = [latest[key] for key in sorted(latest)]
        self.stored.model_copy(update={stage: kept}).write(self.file)
        outcome = "diverged" if new.loss is None else f"validation loss {new.loss}"
        how = self._in_words(new.candidate) + " in full" * whole
        return f"tried {trial.chapter} {trial.variant} with {how}: {outcome}"

    def disagreement(self) -> str | None:
        """How the recipe ignores the finished search, if it does."""
        own, good, run = self.candidate_of(self.variant), self.choice(), self.variant
        if good is None or own in good:
            return None
        outcome = f"the search chose {self._in_words(good[0])}" if good else "every trial diverged"
        return f"{run.variant} on {run.corpus} has {self._in_words(own)}; {outcome}."

    def _summary(self, trial: PlannedRun, record: Record | None) -> Trial:
        rate, *scale = self.candidate_of(trial)
        curve = record.run.curve if record else []
        losses = (round(point.valid_loss, 4) for point in curve if point.valid_loss is not None)
        return Trial(
            variant=trial.variant,
            rate=rate,
            embedding_scale=scale[0] if scale else None,
            recipe=self.recipe,
            loss=min(losses, default=None),
            examples=record.run.examples if record else 0,
            commit=record.run.provenance.commit if record else None,
        )

    def _in_words(self, candidate: Candidate) -> str:
        return " and ".join(f"{axis} {value:g}" for axis, value in zip(self.axes, candidate))


def rate_searches(chapter: str, scale: str, root: Path = RESULTS) -> list[Search]:
    """One for each variant that trains a network of its own, on the scale's corpus."""
    paper = get_replication(chapter)
    scale = paper.only_scale or scale
    names = [name for name in paper.variants if name in paper.run_by_default]
    runs = (PlannedRun(chapter, scale, paper.default_corpus(scale), name) for name in names)
    return [Search(run, root) for run in runs if not run.parent]


def grid_searches(chapter: str, scale: str, root: Path = RESULTS) -> list[Search]:
    """The same in the second arm."""
    place = chapter, "cpu", get_replication(chapter).second_arm, 1
    runs = (r for r in all_runs(scale, chapter) if (r.chapter, r.scale, r.corpus, r.seed) == place)
    return [
        Search(run, root) for run in runs if not (run.parent or run.overrides or run.is_baseline)
    ]


def trials(searches: Iterable[Search]) -> list[PlannedRun]:
    """Every run that they could call for, short ones first. `is_due` says which they do."""
    every = [
        search.trial(candidate, whole)
        for search in searches
        for candidate in search.candidates
        for whole in ([False] if search.is_grid else [False, True])
    ]
    return sorted(every, key=_is_whole)


def final_for(planned: PlannedRun) -> PlannedRun | None:
    """The whole run of the search that would train the same network as this one."""
    paper = get_replication(planned.chapter)
    if planned.parent or not planned.test or planned.variant not in paper.variants:
        return None
    search = Search(planned)
    final = search.trial(search.candidate_of(planned), whole=True)
    return final if final.training == planned.training else None


def _is_whole(trial: PlannedRun) -> bool:
    return trial.overrides.keys().isdisjoint(("examples", "epochs"))
