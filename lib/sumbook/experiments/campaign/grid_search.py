"""The second arm's search: every network tries the same learning rates and initial scales.

One pass cannot overfit, so short trials decide. They still favour a quick start, and so may choose
a higher rate than whole runs would.
"""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from sumbook.experiments.campaign.planned import PlannedRun, fingerprint
from sumbook.experiments.campaign.wanted import wanted
from sumbook.experiments.records.identity import AFTER_TRAINING
from sumbook.experiments.records.rate_trials import Grid, GridTrial, read_grid, write_grid
from sumbook.experiments.records.record import Record
from sumbook.experiments.replication import get_replication
from sumbook.paths import RESULTS


class Start(NamedTuple):
    """The two settings that are searched."""

    learning_rate: float
    embedding_scale: float

    @classmethod
    def of(cls, planned: PlannedRun) -> "Start":
        return cls(planned.recipe.learning_rate, planned.recipe.embedding_scale)


STARTS = [Start(*each) for each in product((0.006, 0.012), (0.25, 1.0))]
EXAMPLES = 60_000  # in a trial: an eighth of a pass
WHY = "tuning, second arm"


def variants(chapter: str, scale: str) -> list[PlannedRun]:
    """The chapter's variants that train a network of their own in the second arm."""
    place = chapter, "cpu", get_replication(chapter).second_arm, 1
    plan = [p for p in wanted(scale, chapter) if (p.chapter, p.scale, p.corpus, p.seed) == place]
    return [p for p in plan if not (p.parent or p.overrides or p.is_baseline)]


def trials(chapter: str, scale: str) -> list[PlannedRun]:
    return [_trial(variant, start) for variant in variants(chapter, scale) for start in STARTS]


def is_due(trial: PlannedRun, root: Path = RESULTS) -> bool:
    return Start.of(trial) not in losses(replace(trial, overrides={}), root)


def losses(variant: PlannedRun, root: Path = RESULTS) -> dict[Start, float | None]:
    """The validation loss of each start that was tried with today's recipe; None if it diverged."""
    same = variant.variant, _recipe_hash(variant)
    tried = read_grid(variant.chapter, variant.corpus, root).trials
    return {
        Start(t.rate, t.embedding_scale): t.loss for t in tried if (t.variant, t.recipe) == same
    }


def choice(variant: PlannedRun, root: Path = RESULTS) -> Start | None:
    """The start with the lowest loss, once all have been tried."""
    tried = losses(variant, root)
    ranked = [(loss, start) for start, loss in tried.items() if loss is not None]
    return min(ranked)[1] if ranked and set(STARTS) <= set(tried) else None


def disagreements(chapter: str, scale: str, root: Path = RESULTS) -> list[str]:
    """Where a recipe ignores its variant's finished search."""
    return [
        f"{variant.variant} on {variant.corpus} has {_in_words(Start.of(variant))}; "
        f"the search chose {_in_words(best)}."
        for variant in variants(chapter, scale)
        if (best := choice(variant, root)) and best != Start.of(variant)
    ]


def store(trial: PlannedRun, record: Record | None, root: Path = RESULTS) -> str:
    """Add a run to its chapter's grid, and say how it went. One that diverged has no record."""
    start, grid = Start.of(trial), read_grid(trial.chapter, trial.corpus, root)
    new = GridTrial.of(
        record,
        variant=trial.variant,
        rate=start.learning_rate,
        embedding_scale=start.embedding_scale,
        recipe=_recipe_hash(replace(trial, overrides={})),
    )
    latest = {(t.variant, t.rate, t.embedding_scale): t for t in (*grid.trials, new)}
    kept = [latest[key] for key in sorted(latest)]
    write_grid(Grid(chapter=trial.chapter, corpus=trial.corpus, trials=kept), root)
    return f"tried {trial.chapter} {trial.variant} with {_in_words(start)}: {new.outcome}"


def _trial(variant: PlannedRun, start: Start) -> PlannedRun:
    short = {"examples": EXAMPLES, "validate_every": EXAMPLES}
    quick = {"beam": 1, "bleu_rows": 0}  # only the loss counts
    return replace(variant, overrides=start._asdict() | short | quick, why=WHY, test=False)


def _in_words(start: Start) -> str:
    return " and ".join(f"{name} {value:g}" for name, value in start._asdict().items())


def _recipe_hash(variant: PlannedRun) -> str:
    """Of all that decides the training, but for what is searched."""
    free = {*AFTER_TRAINING, *Start._fields}
    return fingerprint(variant.recipe.model_dump(exclude=free, exclude_defaults=True))
