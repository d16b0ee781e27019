"""Saying how long runs will take, and cutting their budget to the minutes that a person has.

The runs all get the same budget, so that they can still be compared. It becomes an ordinary
override: their records hold it, and their commands repeat it on any machine.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from time import perf_counter

from sumbook.errors import UserError
from sumbook.experiments.durations import duration
from sumbook.experiments.records.record import load_records
from sumbook.experiments.runs.folder import occupant, unfinished, with_advice
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.pace import Pace, measure_pace
from sumbook.experiments.runs.progress import tell
from sumbook.paths import RESULTS
from sumbook.training.loop import budget_of

LIMITED = ("examples", "validate_every", "schedule")  # the settings that a limit may change
MARGIN = 1.15  # for checkpoints, and for the error of a short timing
FEWEST_VALIDATIONS, MOST_VALIDATIONS = 2, 10
FEWEST_BATCHES = 10
SHORT_CURVE = 4  # points


@dataclass(frozen=True)
class Limit:
    minutes: float
    started: float  # by `perf_counter`
    afterwards: float = 10.0  # seconds to leave for what follows the last run

    @property
    def seconds_left(self) -> float:
        return 60 * self.minutes - (perf_counter() - self.started) - self.afterwards


def has_a_pace(job: Job) -> bool:
    """Whether it trains a summarizer from the library's parts."""
    variant = job.variant
    return job.paper.task == "summaries" and not (variant.is_baseline or variant.is_pretrained)


def with_earlier_budget(jobs: Sequence[Job]) -> list[Job]:
    """For jobs under a limit. If one has begun, all keep the budget that it was given then."""
    for job in jobs:
        _require_timeable(job)
    begun = (run for job in jobs if has_a_pace(job) and (run := occupant(job.folder)))
    if not (earlier := next(begun, None)):
        return list(jobs)
    return _changed(jobs, {name: earlier.settings[name] for name in LIMITED})


def with_a_curve(job: Job) -> Job:
    """A budget that was cut below the recipe's `validate_every` would give a curve of one point.
    So it is validated more often, unless the reader chose that too, or the run has begun."""
    examples, interval = job.recipe.examples, job.recipe.validate_every
    is_cut = "examples" in job.overrides and "validate_every" not in job.overrides
    if not (is_cut and examples and interval and examples <= interval):
        return job
    begun = occupant(job.folder)
    interval = begun.settings["validate_every"] if begun else math.ceil(examples / SHORT_CURVE)
    return replace(job, recipe=job.recipe.changed({"validate_every": interval}))


def announce(jobs: Sequence[Job], limit: Limit | None = None) -> list[Job]:
    """Name the device and the time, and return the jobs as they should be run. A job that takes
    another's network, and trains none, must follow that one."""
    todo = [job for job in jobs if not job.is_kept()]
    if not todo or not (limit or todo[0].run.is_result):
        return list(jobs)
    tell(f"Device: {todo[0].provenance.hardware}. The corpus {todo[0].corpus} is on this machine.")
    for job in (job for job in todo if not has_a_pace(job)):
        _say_the_books_time(job)
    if not (todo := [job for job in todo if has_a_pace(job)]):
        return list(jobs)

    paces: dict[str, Pace] = {}
    for job in todo:
        if job.variant.name not in paces:
            tell(f"Timing a few steps of {job.variant.name}.")
            with with_advice(job.folder):
                paces[job.variant.name] = measure_pace(job)
    first_of_each = {job.training: job for job in reversed(jobs)}.values()
    trained = [job for job in todo if any(job is first for first in first_of_each)]
    scoring = sum(paces[job.variant.name].scoring for job in todo)

    begun = any(occupant(job.folder) for job in jobs if has_a_pace(job))
    if limit and not begun:
        settings = fitted_settings(trained, paces, scoring, limit)
        jobs, trained = _changed(jobs, settings), _changed(trained, settings)
    training = sum(_seconds_to_train(job, paces[job.variant.name]) for job in trained)
    first = (trained or todo)[0]
    budget = budget_of(first.recipe, first.prepared())
    tell(
        f"Each network {'keeps its' if begun else 'has a'} budget of {budget:,} examples. Training "
        f"should take {duration(training)}, and scoring up to {duration(scoring)}."
        + ("" if limit or begun or training < 3600 else " To end sooner, stop and set `minutes`.")
    )
    return list(jobs)


def fitted_settings(
    trained: Sequence[Job], paces: dict[str, Pace], scoring: float, limit: Limit
) -> dict[str, object]:
    """The largest budget that ends in time, or no change if the recipes' own do."""
    seconds = limit.seconds_left / MARGIN - scoring
    each = [paces[job.variant.name] for job in trained]
    if sum(map(_seconds_to_train, trained, each)) <= seconds:
        return {}
    example, validation = sum(p.example for p in each), sum(p.validation for p in each)
    recipe = trained[0].recipe
    least = FEWEST_BATCHES * recipe.batch_size * example + FEWEST_VALIDATIONS * validation
    if seconds < least:
        needed = math.ceil(limit.minutes + MARGIN * (least - seconds) / 60)
        raise UserError(
            f"With minutes={limit.minutes:g} there is no time to train, as scoring alone may take "
            f"{duration(scoring)} here. Give at least {needed}, or run fewer variants or seeds."
        )
    validations = int(min(max(seconds / 10 / validation, FEWEST_VALIDATIONS), MOST_VALIDATIONS))
    own = min(budget_of(job.recipe, job.prepared()) for job in trained)
    examples = min((seconds - validations * validation) / example, own)
    interval = _two_digits(examples / validations)
    settings: dict[str, object] = {"examples": validations * interval, "validate_every": interval}
    if recipe.schedule == "halving":  # it counts whole passes, which a short run may never reach
        settings["schedule"] = "linear"
    return settings


def _require_timeable(job: Job) -> None:
    if job.processes > 1:
        raise UserError("`minutes` times one process. Leave it out, and set `examples` instead.")
    if not (has_a_pace(job) or job.variant.is_baseline) or getattr(job.recipe, "judged_rows", None):
        raise UserError(
            f"`minutes` cannot time this run of {job.variant.name}: it is for summarizers that are "
            "trained from scratch, with no `judged_rows`. Leave it out."
        )


def _seconds_to_train(job: Job, pace: Pace) -> float:
    earlier, train = unfinished(job.folder), job.prepared()
    left = budget_of(job.recipe, train) - (earlier.examples if earlier else 0)
    validations = math.ceil(left / (job.recipe.validate_every or len(train)))
    return left * pace.example / job.processes + validations * pace.validation


def _changed(jobs: Sequence[Job], settings: dict[str, object]) -> list[Job]:
    return [replace(j, recipe=j.recipe.changed(settings)) if has_a_pace(j) else j for j in jobs]


def _say_the_books_time(job: Job) -> None:
    folder = RESULTS / job.paper.chapter / (job.paper.only_scale or job.scale) / job.corpus
    if runs := [r.run for r in load_records(folder / job.variant.name) if not r.run.trained]:
        seconds = median(run.seconds for run in runs)
        tell(f"The book's own run of {job.variant.name} took {duration(seconds)}.")


def _two_digits(number: float) -> int:
    """Rounded down to two significant digits, and at least 1."""
    unit = 10 ** max(len(str(int(number))) - 2, 0)
    return max(int(number) // unit * unit, 1)
