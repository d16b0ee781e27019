"""Records grouped into systems: the runs that differ only in their seed."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from sumbook.errors import UserError
from sumbook.experiments.records import metrics
from sumbook.experiments.records.identity import FITTED, VALID_ROWS, code_version, identity
from sumbook.experiments.records.record import OUTPUTS, Record, Run
from sumbook.experiments.replication import all_replications
from sumbook.experiments.replication.claims import Selector
from sumbook.experiments.replication.closing_study import is_for_this_alone
from sumbook.scoring.effects import Seeds, mean_score
from sumbook.scoring.signature import parse_signature
from sumbook.scoring.statistics import Interval, Measure, estimate

POOLED = ("rouge", "bleu")  # metrics whose seeds are taken to vary alike in comparable systems
BRIEF = 0.2  # a system with less than this share of another's budget is not comparable with it


@dataclass(frozen=True)
class System:
    records: tuple[Record, ...]  # one for each seed, in order
    peers: tuple["System", ...] = field(default=(), compare=False, repr=False)  # see `_peers`
    version: str = ""  # of a reader's code, where the variant has been run with several

    @property
    def run(self) -> Run:
        """The first seed's run, for what all of them share."""
        return self.records[0].run

    @property
    def first_seed(self) -> "System":
        return replace(self, records=self.records[:1])

    @property
    def tested_on(self) -> str:
        return self.records[0].tested_on

    @property
    def hardware(self) -> list[str]:
        """Each kind that ran one of the seeds, sorted."""
        return sorted({record.run.provenance.hardware for record in self.records})

    @property
    def budget(self) -> int:
        return self.run.budget

    @property
    def yours(self) -> bool:
        return self.records[0].yours

    @property
    def is_probe(self) -> bool:
        """Whether it is one of the book's runs on length or faithfulness, which rank nowhere."""
        run = self.run
        return not self.yours and is_for_this_alone(run.variant, run.overrides | run.decoding)

    @property
    def last_split(self) -> str:
        """The test split or, for a tuning run, the last that was scored."""
        return "test" if "test" in self.records[0].splits else list(self.records[0].splits)[-1]

    @property
    def selector(self) -> Selector:
        """Picks out this system. One with changed settings has a title, if the paper's file
        gives one."""
        run = self.run
        titled = (s for paper in all_replications() for s in paper.systems.values() if s.title)
        recipe = run.overrides | ({"code": self.version} if self.version else {})
        plain = Selector(
            chapter=run.chapter, variant=run.variant, recipe=recipe, decoding=run.decoding
        )
        is_changed = self.run.overrides or self.run.decoding
        return next(filter(self.matches, titled), plain) if is_changed else plain

    @property
    def label(self) -> str:
        return f"{self.selector.label} (yours)" if self.yours else self.selector.label

    @property
    def models(self) -> tuple[str, ...]:
        """Names the trained networks. Two decodings of the same networks have the same."""
        return tuple(record.run.weights or record.id for record in self.records)

    def has(self, split: str, metric: str) -> bool:
        return all(metrics.has(record, split, metric) for record in self.records)

    def measures(self, split: str, metric: str) -> list[Measure]:
        return [metrics.measure(record, split, metric) for record in self.records]

    def lenders(self, split: str, metric: str) -> list["System"]:
        """Those from whose seeds the luck of one is judged: all comparable systems for ROUGE and
        BLEU, and for any score of a system that has one seed."""
        pooled = split != "run" and (metric.startswith(POOLED) or len(self.records) == 1)
        return [peer for peer in self.peers if pooled and peer.has(split, metric)]

    def seeds(self, split: str, metric: str) -> Seeds:
        """The evidence for one figure."""
        peers = [peer.measures(split, metric) for peer in self.lenders(split, metric)]
        rows = self.tested_on, split, metrics.is_filtered(metric)
        return Seeds(self.measures(split, metric), rows, self.models, peers)

    def score(self, split: str, metric: str) -> Interval:
        """With one seed, it is the record's interval, which is not over seeds."""
        common_signature([self], split, metric)
        if len(self.records) > 1:
            return mean_score(self.seeds(split, metric))
        stored = self.records[0].scores[split].get(metric)
        return stored or estimate(self.measures(split, metric)[0])

    def is_twice(self, other: "System") -> bool:
        """Whether this is the other system, trained with twice its budget."""
        budget = {"examples", "epochs", "validate_every", *FITTED}

        def rest(system: System) -> object:
            recipe = {k: v for k, v in system.run.settings.items() if k not in budget}
            return system.run.chapter, system.run.variant, system.tested_on, recipe

        same = rest(self) == rest(other) and self.run.decoding == other.run.decoding
        return same and self.budget == 2 * other.budget > 0

    def without(self, overrides: Iterable[str]) -> "System":
        """As if these overrides had been part of the chapter's recipe."""

        def plain(record: Record) -> Record:
            rest = {k: v for k, v in record.run.overrides.items() if k not in overrides}
            run = record.run.model_copy(update={"overrides": rest})
            return record.model_copy(update={"run": run})

        return System(tuple(map(plain, self.records)), self.peers, self.version)

    def matches(self, selector: Selector) -> bool:
        """A run with overrides matches only a selector that asks for each of them."""
        run, recipe = self.run, {"code": self.version} | self.run.settings
        return (
            (run.chapter, run.variant) == (selector.chapter, selector.variant)
            and run.decoding == selector.decoding
            and run.overrides.keys() <= selector.recipe.keys()
            and all(fits(recipe.get(name), want) for name, want in selector.recipe.items())
        )


def group(records: Iterable[Record]) -> list[System]:
    """A result counts once: by its training run's own record, if there is one. A run that repeats
    a seed, and came out otherwise, goes in a system of its own."""

    def result(record: Record) -> object:
        return record.run.weights, record.hashes.get(OUTPUTS)

    alike: dict[str, list[dict[int, Record]]] = defaultdict(list)
    for record in sorted(records, key=lambda record: record.run.trained is not None):
        run = record.run
        shared = identity(run, ignoring={"seed", "processes", VALID_ROWS, *FITTED})
        shared |= run.model_dump(include={"overrides", "decoding"})
        shared["yours"] = record.yours
        shared["tested"] = [record.tested_on, "test" in record.splits]
        found = alike[json.dumps(shared, sort_keys=True)]
        for seeds in found:
            if result(seeds.setdefault(run.seed, record)) == result(record):
                break
        else:
            found.append({run.seed: record})
    systems = [System(tuple(s[seed] for seed in sorted(s))) for s in chain(*alike.values())]
    repeated = [system for system in systems if len(system.records) > 1]
    return [System(s.records, _peers(s, repeated), _version(s, systems)) for s in systems]


def _version(system: System, systems: Sequence[System]) -> str:
    """Names its code, if its owner has run the same variant with other code."""
    alike = (s for s in systems if (s.run.variant, s.yours) == (system.run.variant, system.yours))
    mine = code_version(system.run)
    return mine if mine and any(code_version(s.run) != mine for s in alike) else ""


def _peers(system: System, repeated: Sequence[System]) -> tuple[System, ...]:
    """The trained systems with several seeds that share this one's scale, corpus and test rows.
    A set of networks counts once, however many ways it was decoded. A brief trial says nothing of
    a whole run's luck, and a reader's runs never move the book's intervals."""

    def place(each: System) -> object:
        rows = [scored.test_set.hash for scored in each.records[0].splits.values()][-1]
        return each.run.scale, each.run.corpus, each.run.kind, rows

    alike = [each for each in repeated if place(each) == place(system)]
    alike = [each for each in alike if each.budget >= BRIEF * system.budget]
    alike = [each for each in alike if system.yours or not each.yours]
    alike.sort(key=lambda each: (bool(each.run.decoding), each.run.variant), reverse=True)
    return tuple({each.models: each for each in alike}.values())


def select(systems: Iterable[System], selector: Selector, tested_on: str) -> System | None:
    """Of several that match, the book's, then by most seeds, then by lowest validation loss."""

    def rank(system: System) -> tuple[bool, int, float]:
        losses = [point.valid_loss for point in system.run.curve if point.valid_loss is not None]
        return system.yours, -len(system.records), min(losses, default=math.inf)

    found = [s for s in systems if s.tested_on == tested_on and s.matches(selector)]
    return min(found, key=rank, default=None)


def common_signature(systems: Sequence[System], split: str, metric: str) -> str:
    """The signature that these systems' scores share. Scores with different ones do not compare."""
    records = [record for system in systems for record in system.records]
    found = {_signature(record, split, metric): record for record in records}
    if len(found) > 1:
        which = " and ".join(f"{text} (record {record.id})" for text, record in found.items())
        raise UserError(f"These {metric} scores have different signatures: {which}.")
    vocabularies = {record.run.vocabulary for record in records} - {None}
    if metrics.stored_as(metric) == "perplexity" and len(vocabularies) > 1:
        names = ", ".join(system.label for system in systems)
        raise UserError(f"The perplexities of {names} are over different vocabularies.")
    return next(iter(found))


def _signature(record: Record, split: str, metric: str) -> str:
    text = record.splits[split].signature
    if metrics.is_filtered(metric):
        return f"{_signature(record, split, metrics.stored_as(metric))}|filter:rush2015"
    if metrics.stored_as(metric) == "perplexity":  # how summaries are scored has no bearing on it
        return f"protocol:perplexity{text[text.index('|corpus:') :]}"
    if metric.endswith("_recall") and "stat" in (fields := parse_signature(text)):
        return text.replace(f"|stat:{fields['stat']}|", "|stat:recall|")
    return text


def fits(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        return isinstance(value, int | float) and value > wanted["above"]
    return bool(value == wanted or (value is None and wanted == "none"))  # TOML has no null
