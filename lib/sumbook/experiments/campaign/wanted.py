"""Every run that the book should have at a scale, in the order in which to make them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from sumbook.errors import UserError
from sumbook.experiments.campaign.costs import SIZES
from sumbook.experiments.campaign.tasks import Task
from sumbook.experiments.records.record import Record
from sumbook.experiments.records.systems import fits
from sumbook.papers import all_papers, get_paper
from sumbook.papers.claims import Selector
from sumbook.papers.paper import Paper

SEEDS = 3  # for each trained model on which a claim rests


def wanted(scale: str, chapter: str | None = None, records: Iterable[Record] = ()) -> list[Task]:
    """One seed of everything, then the further seeds, then the learning curves. `records` that
    nothing asks for are wanted too, so that they keep up with the recipes."""
    papers, records = [get_paper(chapter)] if chapter else all_papers(), list(records)
    tasks: dict[str, Task] = {}
    for source in (_headline, _for_claims, _variants, _declared):
        for paper in papers:
            for task in source(paper, paper.only_scale or scale):
                _add(task, tasks)
    places = {(paper.chapter, paper.only_scale or scale) for paper in papers}
    for record in records:
        if (record.run.chapter, record.run.scale) in places:
            with suppress(UserError):  # its variant, or one of its settings, is gone
                _add(Task.of(record, "published before"), tasks)

    def order(task: Task) -> tuple[bool, int, bool]:
        other_corpus = task.corpus != get_paper(task.chapter).default_corpus(task.scale)
        return "train_rows" in task.overrides, task.seed, other_corpus

    return sorted(tasks.values(), key=order)


def _add(task: Task, tasks: dict[str, Task]) -> None:
    if (task := task.normal()).parent:
        _add(task.parent, tasks)
    if task.seed == 1 or not task.is_baseline:
        tasks.setdefault(task.name, task)


def task_for(selector: Selector, scale: str, corpus: str | None = None, why: str = "") -> Task:
    """The first seed of a system."""
    corpus = corpus or get_paper(selector.chapter).default_corpus(scale)
    task = Task(selector.chapter, scale, corpus, selector.variant, why=why)
    overrides = {
        name: value["otherwise"] if isinstance(value, dict) else value
        for name, value in selector.recipe.items()
        if not fits(getattr(task.recipe, name), value)
    }
    return replace(task, overrides=overrides, decoding=selector.decoding)


def _headline(paper: Paper, scale: str) -> Iterator[Task]:
    for name in paper.main_systems:
        yield task_for(paper.systems[name], scale, why="headline")


def _for_claims(paper: Paper, scale: str) -> Iterator[Task]:
    for claim in paper.claims:
        corpus, why = paper.corpus_for(claim, scale), f"{paper.chapter} claim {claim.number}"
        terms = (term for term in claim.terms if not term.published)
        for system, on in dict.fromkeys((term.system, term.other_corpus) for term in terms):
            task = task_for(paper.systems[system], scale, corpus, why)
            yield from (replace(task, seed=seed, tested_on=on) for seed in range(1, SEEDS + 1))


def _variants(paper: Paper, scale: str) -> Iterator[Task]:
    for variant in paper.variants_and_baselines:
        yield task_for(Selector(chapter=paper.chapter, variant=variant), scale, why="variant")


def _declared(paper: Paper, scale: str) -> Iterator[Task]:
    for runs in (runs for runs in paper.runs if scale in runs.scales):
        for name in runs.systems:
            whole = task_for(paper.systems[name], scale, runs.corpus, runs.why)
            for task in [_on_fewer_rows(whole, rows) for rows in runs.sizes] or [whole]:
                yield from (
                    replace(task, seed=seed, tested_on=runs.tested_on, decoding=task.decoding | how)
                    for seed in range(1, runs.seeds + 1)
                    for how in runs.decodings
                )


def _on_fewer_rows(task: Task, rows: int) -> Task:
    """The same number of passes and of validations, over the first rows alone."""
    share = rows / SIZES[task.corpus].rows
    counts = {name: getattr(task.recipe, name) for name in ("examples", "validate_every")}
    scaled = {name: round(count * share) for name, count in counts.items() if count}
    if len(scaled) == 2:  # or rounding would add a validation after a handful of examples
        points = round(counts["examples"] / counts["validate_every"])
        scaled["examples"] = scaled["validate_every"] * max(points, 1)
    return replace(task, overrides=task.overrides | scaled | {"train_rows": rows})
