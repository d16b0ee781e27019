"""Records grouped into systems: the runs that differ only in their seed."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sumbook.errors import UserError
from sumbook.results.checks import Term
from sumbook.results.paper import Selector, all_papers, describe
from sumbook.results.record import Record, Run
from sumbook.scoring.signature import parse_signature
from sumbook.scoring.statistics import Interval, Measure, estimate

FITTED = {"extractive_weights"}  # recipe fields that a run fits, and so differ between its seeds


class MixedHardware(UserError):
    """No machine ran all the systems whose times are compared."""


@dataclass(frozen=True)
class System:
    records: tuple[Record, ...]  # one for each seed, in order

    @property
    def run(self) -> Run:
        """The first seed's run, for what all of them share."""
        return self.records[0].run

    @property
    def tested_on(self) -> str:
        return self.records[0].tested_on

    @property
    def hardware(self) -> list[str]:
        """Each kind that ran one of the seeds, sorted."""
        return sorted({record.run.provenance.hardware for record in self.records})

    @property
    def label(self) -> str:
        titled = (s for paper in all_papers() for s in paper.systems.values() if s.title)
        title = next((selector.title for selector in titled if self.matches(selector)), "")
        return title or describe(self.run.variant, self.run.overrides | self.run.decoding)

    def has(self, split: str, metric: str) -> bool:
        return all(metric in record.scores.get(split, {}) for record in self.records)

    def measures(self, split: str, metric: str) -> list[Measure]:
        return [record.measures(split)[metric] for record in self.records]

    def score(self, split: str, metric: str) -> Interval:
        common_signature([self], split, metric)
        if len(self.records) == 1:
            return self.records[0].scores[split][metric]
        return estimate(self.measures(split, metric))

    def matches(self, selector: Selector) -> bool:
        """A run with overrides matches only a selector that asks for each of them."""
        run = self.run
        return (
            (run.chapter, run.variant) == (selector.chapter, selector.variant)
            and run.decoding == selector.decoding
            and run.overrides.keys() <= selector.recipe.keys()
            and all(fits(run.recipe.get(name), want) for name, want in selector.recipe.items())
        )


def group(records: Iterable[Record]) -> list[System]:
    """A seed counts once: by its training run's own record, if there is one."""
    seeds: dict[str, dict[int, Record]] = defaultdict(dict)
    for record in sorted(records, key=lambda record: record.run.trained is not None):
        run = record.run
        shared = run.model_dump(
            include={"chapter", "variant", "scale", "corpus", "recipe", "overrides", "decoding"},
            exclude={"recipe": FITTED},
        )
        shared["train"] = run.data["train"].hash if "train" in run.data else None
        shared["tested"] = [record.tested_on, "test" in record.splits]
        seeds[json.dumps(shared, sort_keys=True)].setdefault(run.seed, record)
    return [System(tuple(found[seed] for seed in sorted(found))) for found in seeds.values()]


def select(systems: Iterable[System], selector: Selector, tested_on: str) -> System | None:
    """Of several that match, the one with most seeds, then with the lowest validation loss."""

    def rank(system: System) -> tuple[int, float]:
        losses = [point.valid_loss for point in system.run.curve if point.valid_loss is not None]
        return -len(system.records), min(losses, default=math.inf)

    found = [s for s in systems if s.tested_on == tested_on and s.matches(selector)]
    return min(found, key=rank, default=None)


def on_one_machine(chosen: Mapping[Term, System]) -> dict[Term, System]:
    """For terms that are timings, keep only the seeds from hardware that ran all of them.

    Of several such machines, it is the one on which the system with fewest seeds has most.
    """
    timed = [term for term in chosen if term.where == "run" and "seconds" in term.metric]
    if not timed:
        return dict(chosen)

    def seeds(term: Term, machine: str) -> tuple[Record, ...]:
        return tuple(r for r in chosen[term].records if r.run.provenance.hardware == machine)

    machines = chosen[timed[0]].hardware
    best = max(machines, key=lambda machine: sorted(len(seeds(term, machine)) for term in timed))
    if not all(seeds(term, best) for term in timed):
        raise MixedHardware("The runs were timed on different hardware.")
    return {**chosen, **{term: System(seeds(term, best)) for term in timed}}


def common_signature(systems: Sequence[System], split: str, metric: str) -> str:
    """The signature that these systems' scores share. Scores with different ones do not compare."""
    records = [record for system in systems for record in system.records]
    found = {_signature(record, split, metric): record for record in records}
    if len(found) > 1:
        which = " and ".join(f"{text} (record {record.id})" for text, record in found.items())
        raise UserError(f"These {metric} scores have different signatures: {which}.")
    vocabularies = {record.run.vocabulary for record in records} - {None}
    if metric == "perplexity" and len(vocabularies) > 1:
        names = ", ".join(system.label for system in systems)
        raise UserError(f"The perplexities of {names} are over different vocabularies.")
    return next(iter(found))


def _signature(record: Record, split: str, metric: str) -> str:
    text = record.splits[split].signature
    if metric == "perplexity":  # how summaries are scored has no bearing on it
        return f"protocol:perplexity{text[text.index('|corpus:') :]}"
    if metric.endswith("_recall") and "stat" in (fields := parse_signature(text)):
        return text.replace(f"|stat:{fields['stat']}|", "|stat:recall|")
    return text


def fits(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        return isinstance(value, int | float) and value > wanted["above"]
    return bool(value == wanted or (value is None and wanted == "none"))  # TOML has no null
