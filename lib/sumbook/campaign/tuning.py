"""The same small search for every variant of a chapter: three learning rates, on validation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sumbook.campaign.tasks import Task, fingerprint
from sumbook.papers import get_paper
from sumbook.paths import RESULTS
from sumbook.results.paper import load_paper
from sumbook.results.record import Record
from sumbook.results.tuning import Search, Trial, read_search, write_search
from sumbook.runs.resuming import AFTER_TRAINING

FACTORS = (0.5, 1, 2)
SHORTER = 6  # a trial has this many times fewer examples than the run that it stands for
CLOSE = 0.02  # nats. One short run cannot tell apart two rates whose losses are this close.


def variants(chapter: str, scale: str) -> list[Task]:
    """Those that train a network of their own."""
    paper, scale = get_paper(chapter), load_paper(chapter).only_scale or scale
    tasks = (Task(chapter, scale, paper.default_corpus(scale), name) for name in paper.variants)
    return [task for task in tasks if not task.parent]


def trials(chapter: str, scale: str, root: Path = RESULTS) -> list[Task]:
    """A stored search keeps its rates, so that adopting its choice does not call for another."""
    whole = variants(chapter, scale)
    return [_trial(task, rate) for task in whole for rate in _stored_or_new(whole[0], root).rates]


def is_done(trial: Task, root: Path = RESULTS) -> bool:
    return trial.recipe.learning_rate in losses(replace(trial, overrides={}), root)


def losses(variant: Task, root: Path = RESULTS) -> dict[float, float | None]:
    """The validation loss at each rate that was tried with today's recipe."""
    recipe = _recipe_hash(variant)
    found = _stored_or_new(variant, root).trials
    return {t.rate: t.loss for t in found if (t.variant, t.recipe) == (variant.variant, recipe)}


def is_open_ended(tried: Mapping[float, float | None], rates: Sequence[float]) -> bool:
    """Whether the highest rate, or the lowest, is clearly better than the one between them."""
    if any(rate not in tried for rate in rates):
        return False
    low, middle, high = (math.inf if (loss := tried[r]) is None else loss for r in sorted(rates))
    return min(low, high) + CLOSE < middle


def disagreements(chapter: str, scale: str, root: Path = RESULTS) -> list[str]:
    """Where a recipe ignores the search. Until that is complete, it binds no variant."""
    if not all(is_done(trial, root) for trial in trials(chapter, scale, root)):
        return []
    found = []
    for variant in variants(chapter, scale):
        tried = {rate: loss for rate, loss in losses(variant, root).items() if loss is not None}
        rate, best = variant.recipe.learning_rate, min(tried, key=tried.__getitem__, default=None)
        if best is None or rate not in tried or tried[rate] > tried[best] + CLOSE:
            found.append(f"{variant.variant} has learning_rate {rate}; the search chose {best}.")
    return found


def store(trial: Task, record: Record | None, root: Path = RESULTS) -> str:
    """Add a trial to its chapter's search, and say how it went. One that diverged has no record."""
    variant, rate = replace(trial, overrides={}), trial.recipe.learning_rate
    curve = record.run.curve if record else []
    loss = min((round(p.valid_loss, 4) for p in curve if p.valid_loss is not None), default=None)
    new = Trial(
        variant=trial.variant,
        rate=rate,
        recipe=_recipe_hash(variant),
        loss=loss,
        examples=record.run.examples if record else 0,
        commit=record.run.provenance.commit if record else None,
    )
    search = _stored_or_new(variant, root)
    kept = [old for old in search.trials if (old.variant, old.rate) != (new.variant, rate)]
    ordered = sorted([*kept, new], key=lambda each: (each.variant, each.rate))
    write_search(search.model_copy(update={"trials": ordered}), root)
    outcome = "diverged" if loss is None else f"validation loss {loss}"
    return f"tried {trial.chapter} {trial.variant} at {rate:g}: {outcome}"


def _stored_or_new(variant: Task, root: Path) -> Search:
    if stored := read_search(variant.chapter, variant.scale, root):
        return stored
    headline = replace(variant, variant=get_paper(variant.chapter).headline)
    rates = [float(f"{headline.recipe.learning_rate * factor:.3g}") for factor in FACTORS]
    return Search(
        chapter=variant.chapter, scale=variant.scale, corpus=variant.corpus, rates=rates, trials=[]
    )


def _trial(variant: Task, rate: float) -> Task:
    recipe = variant.recipe
    short = {"epochs": max(recipe.epochs // SHORTER, 1)}
    if recipe.examples:
        short = dict.fromkeys(["examples", "validate_every"], recipe.examples // SHORTER)
    quick = {"beam": 1, "bleu_rows": 0} if hasattr(recipe, "beam") else {}  # only the loss counts
    overrides = {"learning_rate": rate, **short, **quick}
    return replace(variant, overrides=overrides, why="tuning", test=False)


def _recipe_hash(variant: Task) -> str:
    """Of all that decides the training, but for the rate."""
    free = {*AFTER_TRAINING, "learning_rate"}
    return fingerprint(variant.recipe.model_dump(exclude=free, exclude_defaults=True))
