"""The same small search for every variant of a chapter: three learning rates, on validation.

Each rate gets a short trial. A short run rewards quick learning and ends before any overfitting,
so its winner is only a challenger: whole runs, the finals, decide between it and the middle rate.
"""

from dataclasses import replace
from pathlib import Path

from sumbook.experiments.campaign.planned import PlannedRun, Published, fingerprint
from sumbook.experiments.records.identity import AFTER_TRAINING
from sumbook.experiments.records.rate_trials import Search, Trial, read_search, write_search
from sumbook.experiments.records.record import Record
from sumbook.papers import get_paper
from sumbook.paths import RESULTS

FACTORS = (0.5, 1, 2)
SHORTER = 6  # a short trial has this many times fewer examples than a whole run
CLOSE = 0.02  # nats. One run cannot tell apart two rates whose losses are this close.
SHORT, WHOLE = "tuning", "tuning, whole run"

Losses = dict[float, float | None]  # by rate; None where training diverged


def variants(chapter: str, scale: str) -> list[PlannedRun]:
    """Those that train a network of their own."""
    paper = get_paper(chapter)
    scale = paper.only_scale or scale
    names = [name for name in paper.variants if name in paper.run_by_default]
    plan = (PlannedRun(chapter, scale, paper.default_corpus(scale), name) for name in names)
    return [planned for planned in plan if not planned.parent]


def trials(chapter: str, scale: str, root: Path = RESULTS) -> list[PlannedRun]:
    """Every run that the search could call for; `is_due` says which it does. A stored search keeps
    its rates, so that adopting its choice does not call for another."""
    every = variants(chapter, scale)
    rates = _stored_or_new(every[0], root).rates
    return [
        _trial(planned, rate, why) for why in (SHORT, WHOLE) for planned in every for rate in rates
    ]


def is_due(trial: PlannedRun, published: Published, root: Path = RESULTS) -> bool:
    """A published run at a finalist's rate serves as its final."""
    variant, rate = _variant_of(trial), trial.recipe.learning_rate
    if trial.why == SHORT:
        return rate not in losses(variant, root)
    served = rate == variant.recipe.learning_rate and published.current(variant)
    return rate in finalists(variant, root) and not (served or rate in losses(variant, root, True))


def losses(variant: PlannedRun, root: Path = RESULTS, whole: bool = False) -> Losses:
    """The validation loss at each rate that was tried with today's recipe."""
    recipe, search = _recipe_hash(variant), _stored_or_new(variant, root)
    found = search.finals if whole else search.trials
    return {t.rate: t.loss for t in found if (t.variant, t.recipe) == (variant.variant, recipe)}


def good_rates(tried: Losses) -> list[float]:
    """The best rate, and then any that cannot be told from it."""
    ranked = sorted((loss, rate) for rate, loss in tried.items() if loss is not None)
    return [rate for loss, rate in ranked if loss <= ranked[0][0] + CLOSE]


def finalists(variant: PlannedRun, root: Path = RESULTS) -> list[float]:
    """The middle rate and its challenger, if the short trials have all run and give one."""
    rates, short = _stored_or_new(variant, root).rates, losses(variant, root)
    middle, good = rates[len(rates) // 2], good_rates(short)
    challenged = set(rates) <= set(short) and good and middle not in good
    return [middle, good[0]] if challenged else []


def choice(variant: PlannedRun, root: Path = RESULTS) -> list[float] | None:
    """The rates that a variant may have, best first, or None if its search is unfinished."""
    pair = finalists(variant, root)
    rates, tried = pair or _stored_or_new(variant, root).rates, losses(variant, root, bool(pair))
    return good_rates({rate: tried[rate] for rate in rates}) if set(rates) <= set(tried) else None


def final_for(planned: PlannedRun) -> PlannedRun | None:
    """The whole run of the search that would train the same network as this one."""
    paper = get_paper(planned.chapter)
    if planned.parent or not planned.test or planned.variant not in paper.variants:
        return None
    final = _trial(replace(planned, overrides={}), planned.recipe.learning_rate, WHOLE)
    return final if final.training == planned.training else None


def disagreements(chapter: str, scale: str, root: Path = RESULTS) -> list[str]:
    """Where a recipe ignores its variant's finished search."""
    found = []
    for variant in variants(chapter, scale):
        rate, good = variant.recipe.learning_rate, choice(variant, root)
        if good is not None and rate not in good:
            outcome = f"the search chose {good[0]}" if good else "every rate tried diverged"
            found.append(f"{variant.variant} has learning_rate {rate}; {outcome}.")
    return found


def store(
    trial: PlannedRun, record: Record | None, published: Published, root: Path = RESULTS
) -> str:
    """Add a run to its chapter's search, and say how it went. One that diverged has no record."""
    variant, rate, whole = _variant_of(trial), trial.recipe.learning_rate, trial.why == WHOLE
    new = [_summary(variant, rate, record)]
    if whole and (rival := published.current(variant)):  # copied, as a new rate will replace it
        new.append(_summary(variant, variant.recipe.learning_rate, rival))

    search, stage = _stored_or_new(variant, root), "finals" if whole else "trials"
    latest = {(t.variant, t.rate): t for t in (*getattr(search, stage), *reversed(new))}
    write_search(search.model_copy(update={stage: [latest[key] for key in sorted(latest)]}), root)
    how = " in full" if whole else ""
    return f"tried {trial.chapter} {trial.variant} at {rate:g}{how}: {new[0].outcome}"


def _summary(variant: PlannedRun, rate: float, record: Record | None) -> Trial:
    return Trial.of(record, variant=variant.variant, rate=rate, recipe=_recipe_hash(variant))


def _stored_or_new(variant: PlannedRun, root: Path) -> Search:
    if stored := read_search(variant.chapter, variant.scale, root):
        return stored
    headline = replace(variant, variant=get_paper(variant.chapter).headline)
    rates = [float(f"{headline.recipe.learning_rate * factor:.3g}") for factor in FACTORS]
    return Search(
        chapter=variant.chapter, scale=variant.scale, corpus=variant.corpus, rates=rates, trials=[]
    )


def _trial(variant: PlannedRun, rate: float, why: str) -> PlannedRun:
    recipe = variant.recipe
    short = {"epochs": max(recipe.epochs // SHORTER, 1)}
    if recipe.examples:
        short = dict.fromkeys(["examples", "validate_every"], recipe.examples // SHORTER)
    quick = {"beam": 1, "bleu_rows": 0} if hasattr(recipe, "beam") else {}  # only the loss counts
    overrides = {"learning_rate": rate, **(short if why == SHORT else {}), **quick}
    return replace(variant, overrides=overrides, why=why, test=False)


def _variant_of(trial: PlannedRun) -> PlannedRun:
    return replace(trial, overrides={}, why="", test=True)


def _recipe_hash(variant: PlannedRun) -> str:
    """Of all that decides the training, but for the rate."""
    free = {*AFTER_TRAINING, "learning_rate"}
    return fingerprint(variant.recipe.model_dump(exclude=free, exclude_defaults=True))
