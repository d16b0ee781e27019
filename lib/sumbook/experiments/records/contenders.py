"""What can be compared row by row: a system with its seeds, or a file of summaries."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from sumbook.corpora.store import load_split
from sumbook.corpora.stories import TOKENIZED, as_tokenized, tokenized_order
from sumbook.errors import UserError
from sumbook.experiments.records.metrics import is_filtered, stored_as
from sumbook.experiments.records.systems import System, common_signature
from sumbook.scoring.effects import Seeds, difference, score_of
from sumbook.scoring.signature import TestSet, parse_signature
from sumbook.scoring.spelling import DIGIT
from sumbook.scoring.statistics import Difference, Interval, Measure
from sumbook.scoring.summaries import Rows


@dataclass(frozen=True)
class Contender:
    name: str
    origin: str  # in words
    test_set: TestSet
    signature: str
    metrics: Sequence[str]
    seeds: Callable[[str], Seeds]  # the evidence for a metric
    system: System | None = None
    outputs: Callable[[], list[list[str]]] = list  # each seed's, if they were all kept

    @classmethod
    def of(cls, system: System, name: str = "", split: str = "test") -> "Contender":
        run, name = system.run, name or system.label
        if not all(split in record.splits for record in system.records):
            raise UserError(f"{name} has no scores on the {split} split.")
        scored = system.records[0].splits[split]
        whose = "run with Sumbook" if system.yours else "as published in Sumbook"
        origin = f"{whose}, trained on {run.corpus} at scale {run.scale}"
        if run.kind == "outside":
            origin = f"summaries released in {run.notes['source']}"

        def seeds(metric: str) -> Seeds:
            common_signature([system], split, metric)
            return system.seeds(split, metric)

        def outputs() -> list[list[str]]:
            kept = [texts for record in system.records if (texts := record.outputs())]
            return kept if split == "test" and len(kept) == len(system.records) else []

        derived = ["loss", *(f"{metric}_filtered" for metric in scored.scores)]
        metrics = [metric for metric in (*scored.scores, *derived) if system.has(split, metric)]
        origin = origin if run.is_result else f"{origin}, which is no result"
        return cls(name, origin, scored.test_set, scored.signature, metrics, seeds, system, outputs)

    @property
    def record_ids(self) -> list[str]:
        return [record.id for record in self.system.records] if self.system else []

    @property
    def seed_count(self) -> int:
        """0 for what was not trained here."""
        return len(self.record_ids) if self.system and self.system.run.kind == "neural" else 0

    @property
    def is_masked(self) -> bool:
        return "digits" in parse_signature(self.signature)

    def score(self, metric: str) -> Interval:
        return score_of(self.seeds(metric))

    def less(self, other: "Contender", metric: str) -> Difference:
        require_same_rows([self, other])
        if self.system and other.system and stored_as(metric) == "perplexity":
            common_signature([self.system, other.system], self.test_set.split, metric)
        return difference(self.seeds(metric), other.seeds(metric))

    def lenders(self, metrics: Sequence[str]) -> list[System]:
        """The other systems whose seeds say how much of its scores is luck."""
        if not (system := self.system):
            return []
        split = self.test_set.split.removesuffix("-subset")
        found = {peer.models: peer for m in metrics for peer in system.lenders(split, m)}
        return [peer for models, peer in found.items() if models != system.models]

    def on_rows(self, places: Sequence[int], test_set: TestSet) -> "Contender":
        """Its scores on these of its rows, in this order."""

        def seeds(metric: str) -> Seeds:
            found = self.seeds(metric)
            return replace(found, runs=[run.take(places) for run in found.runs])

        return replace(
            self,
            test_set=test_set,
            metrics=[metric for metric in self.metrics if not is_filtered(metric)],
            seeds=seeds,
            outputs=lambda: [[texts[place] for place in places] for texts in self.outputs()],
        )


def paired_by_story(contenders: Sequence[Contender], rows: Rows | None) -> list[Contender]:
    """Beside `rows` or a run of the official download, those tested on `cnndm-ptb` get its order.
    That takes the download, in which to recognise the stories."""
    tested = [*([rows.whole] if rows else []), *(each.test_set for each in contenders)]
    on = next((on for on in tested if on.corpus != TOKENIZED == as_tokenized(on.corpus)), None)
    if not on or on.split != "test" or all(each.corpus != TOKENIZED for each in tested):
        return list(contenders)
    split = load_split(on.corpus, on.split)
    if split.hash != on.hash:
        raise UserError(f"A run was scored on other rows than {on.corpus} has here.")
    places = np.argsort(tokenized_order(split)).tolist()

    def reordered(each: Contender) -> Contender:
        origin = f"{each.origin}, scored on the tokenized {TOKENIZED} and paired by story"
        return replace(each.on_rows(places, on), origin=origin, outputs=list)

    return [reordered(each) if each.test_set.corpus == TOKENIZED else each for each in contenders]


def scored_alike(
    contenders: Sequence[Contender], files: Sequence[tuple[str, Sequence[str]]], rows: Rows
) -> list[Contender]:
    """The runs, and then the files' summaries, all on `rows` and under one spelling. A run keeps
    its record's scores unless that spelling would move them."""
    whole = replace(rows, kept=None)
    require_same_rows([*contenders, _of_measures("the files", {}, whole, whole.signature())])
    if rows.kept is not None:
        contenders = [each.on_rows(rows.kept, rows.test_set) for each in contenders]
    outputs = [each.outputs() for each in contenders]
    spelling = rows.spelling([*(texts for _, texts in files), *chain(*outputs)])
    spelling = replace(spelling, masked=spelling.masked or any(c.is_masked for c in contenders))
    signature = rows.signature(spelling)

    def rescored(each: Contender, written: list[list[str]]) -> Contender:
        texts = chain(*rows.references, *written)
        moves = spelling.masked and not each.is_masked and any(map(DIGIT.search, texts))
        if not moves and all(spelling.of(texts) == texts for texts in written):
            return replace(each, signature=signature)
        if not written:
            raise UserError(
                f"{each.name} was scored with its digits, and another system masks them as #. Its "
                "summaries were not kept, so the two cannot be scored alike."
            )
        again = [rows.measures(texts, spelling) for texts in written]
        return replace(
            each,
            origin=f"{each.origin}, and scored again in the others' spelling",
            signature=signature,
            metrics=[metric for metric in each.metrics if metric in again[0]],
            seeds=lambda metric: replace(each.seeds(metric), runs=[m[metric] for m in again]),
        )

    return [
        *map(rescored, contenders, outputs),
        *(_of_measures(n, rows.measures(t, spelling), rows, signature) for n, t in files),
    ]


def _of_measures(name: str, found: Mapping[str, Measure], rows: Rows, signature: str) -> Contender:
    origin = "a file of summaries"
    return Contender(name, origin, rows.test_set, signature, [*found], lambda m: Seeds([found[m]]))


def require_same_rows(contenders: Sequence[Contender]) -> None:
    """They must also have been scored by one protocol."""

    def scored_on(each: Contender) -> str:
        on = each.test_set
        return f"{each.name} on {on.rows:,} {on.split} rows of {on.corpus} (hash {on.hash[:12]})"

    first, *others = contenders
    for other in others:
        if other.test_set.hash != first.test_set.hash:
            raise UserError(
                f"These were scored on different rows: {scored_on(first)}, and {scored_on(other)}. "
                "To score a model on another corpus, use `sumbook evaluate`."
            )
        mine, theirs = (parse_signature(each.signature)["protocol"] for each in (first, other))
        if mine != theirs:
            raise UserError(
                f"{first.name} was scored by the {mine} protocol, and {other.name} by {theirs}."
            )
