"""Every run that the book should have at a scale, in the order in which to make them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from sumbook.corpora.identity import KNOWN
from sumbook.errors import UserError
from sumbook.experiments.campaign.planned_run import PlannedRun
from sumbook.experiments.records.record import Record
from sumbook.experiments.records.systems import fits
from sumbook.experiments.replication import (
    Replication,
    all_replications,
    closing_study,
    get_replication,
)
from sumbook.experiments.replication.claims import Selector
from sumbook.settings import Values

SECOND_ARM_SEEDS = 2


def all_runs(
    scale: str, chapter: str | None = None, records: Iterable[Record] = ()
) -> list[PlannedRun]:
    """One seed of everything, then the further seeds, then the learning curves. `records` that
    nothing asks for are wanted too, so that they keep up with the recipes."""
    papers, records = [get_replication(chapter)] if chapter else all_replications(), list(records)
    plan: dict[str, PlannedRun] = {}
    for source in (_headline, _for_claims, _variants, _declared, _for_closing_chapter, _to_beat):
        for paper in papers:
            for planned in source(paper, paper.only_scale or scale):
                _add(planned, plan)
    places = {(paper.chapter, paper.only_scale or scale) for paper in papers}
    for record in records:
        if (record.run.chapter, record.run.scale) in places:
            with suppress(UserError):  # its variant, or one of its settings, is gone
                _add(PlannedRun.of(record, "published before"), plan)

    def order(planned: PlannedRun) -> tuple[bool, int, bool]:
        usual = get_replication(planned.chapter).default_corpus(planned.scale)
        return "train_rows" in planned.overrides, planned.seed, planned.corpus != usual

    return sorted(plan.values(), key=order)


def _add(planned: PlannedRun, plan: dict[str, PlannedRun]) -> None:
    if (planned := planned.normal()).parent:
        _add(planned.parent, plan)
    if planned.seed == 1 or not planned.is_baseline:
        plan.setdefault(planned.name, planned)


def first_seed(
    selector: Selector, scale: str, corpus: str | None = None, why: str = ""
) -> PlannedRun:
    """The run that a system's name stands for, with seed 1."""
    corpus = corpus or get_replication(selector.chapter).default_corpus(scale)
    planned = PlannedRun(selector.chapter, scale, corpus, selector.variant, why=why)
    overrides = {
        name: value["otherwise"] if isinstance(value, dict) else value
        for name, value in selector.recipe.items()
        if not fits(getattr(planned.recipe, name), value)
    }
    return replace(planned, overrides=overrides, decoding=selector.decoding)


def _headline(paper: Replication, scale: str) -> Iterator[PlannedRun]:
    for name in paper.main_systems:
        yield first_seed(paper.systems[name], scale, why="headline")
        if paper.second_arm and scale == "cpu":
            planned = first_seed(paper.systems[name], scale, paper.second_arm, "headline")
            yield from _seeds(planned, SECOND_ARM_SEEDS)


def _for_claims(paper: Replication, scale: str) -> Iterator[PlannedRun]:
    for claim in paper.claims:
        arms = {paper.corpus_for(claim, scale): claim.seeds}
        if paper.second_arm and paper.in_second_arm(claim) and scale == "cpu":
            arms[paper.second_arm] = min(claim.seeds, SECOND_ARM_SEEDS)
        terms = (term for term in claim.terms if not term.published)
        systems = dict.fromkeys((term.system, term.other_corpus) for term in terms)
        for (corpus, seeds), (system, on) in product(arms.items(), systems):
            why = f"{paper.chapter} claim {claim.number}"
            planned = first_seed(paper.systems[system], scale, corpus, why)
            yield from _seeds(replace(planned, tested_on=on), seeds)


def _seeds(planned: PlannedRun, count: int) -> list[PlannedRun]:
    return [replace(planned, seed=seed) for seed in range(1, count + 1)]


def _variants(paper: Replication, scale: str) -> Iterator[PlannedRun]:
    for variant in paper.run_by_default:
        yield first_seed(Selector(chapter=paper.chapter, variant=variant), scale, why="variant")


def _declared(paper: Replication, scale: str) -> Iterator[PlannedRun]:
    for runs in (runs for runs in paper.runs if scale in runs.scales):
        for name in runs.systems:
            whole = first_seed(paper.systems[name], scale, runs.corpus, runs.why)
            sized = [_on_fewer_rows(whole, rows) for rows in runs.sizes] or [whole]
            for run, seed, how in product(sized, range(1, runs.seeds + 1), runs.decodings):
                yield replace(run, seed=seed, tested_on=runs.tested_on, decoding=run.decoding | how)


def _for_closing_chapter(paper: Replication, scale: str) -> Iterator[PlannedRun]:
    lengths, judged = closing_study.LENGTHS, closing_study.JUDGED
    copiers = [closing_study.copier(*each) for each in product(("lead", "oracle"), lengths)]
    runs: list[tuple[Selector, Values, str]] = [(copier, {}, "length") for copier in copiers]
    runs.append((closing_study.REFERENCE, {}, "faithfulness"))
    for model in closing_study.MODELS:
        runs += [(model, closing_study.at_length(words), "length") for words in lengths]
        runs += [(model, judged | search, "faithfulness") for search in ({}, {"beam": 1})]
    for selector, decoding, why in runs:
        if scale == "cpu" and selector.chapter == paper.chapter:
            yield replace(first_seed(selector, scale, why=why), decoding=decoding)


def _to_beat(paper: Replication, scale: str) -> Iterator[PlannedRun]:
    """A paper's own baselines are among the runs that it declares."""
    leads = (closing_study.copier("lead", words) for words in closing_study.OWN_LENGTHS)
    own_length = product([closing_study.REWARDS_COPYING], leads)
    for corpus, selector in [*closing_study.HARDEST.items(), *own_length]:
        if scale == "cpu" and selector.chapter == paper.chapter and not paper.claims:
            yield first_seed(selector, scale, corpus, "baseline to beat")


def _on_fewer_rows(planned: PlannedRun, rows: int) -> PlannedRun:
    """The same number of passes and of validations, over the first rows alone."""
    share = rows / KNOWN[planned.corpus].splits["train"].rows
    counts = {name: getattr(planned.recipe, name) for name in ("examples", "validate_every")}
    scaled = {name: round(count * share) for name, count in counts.items() if count}
    if len(scaled) == 2:  # or rounding would add a validation after a handful of examples
        points = round(counts["examples"] / counts["validate_every"])
        scaled["examples"] = scaled["validate_every"] * max(points, 1)
    return replace(planned, overrides=planned.overrides | scaled | {"train_rows": rows})
