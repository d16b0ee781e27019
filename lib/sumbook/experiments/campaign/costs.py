"""What a run will cost: the recorded time of the runs most like it."""

from collections.abc import Iterable
from statistics import median

from sumbook.experiments.campaign.planned import PlannedRun
from sumbook.experiments.records.provenance import describe_hardware
from sumbook.experiments.records.record import Record, Run


def timed_on(device: str, records: Iterable[Record]) -> list[Record]:
    """The records from this very model of processor or GPU."""
    if device == "mps":  # a record does not tell it from the processor
        return []
    model = describe_hardware(device).partition(",")[0]  # without the number of threads
    return [r for r in records if r.run.provenance.hardware.partition(",")[0] == model]


class Costs:
    def __init__(self, records: Iterable[Record]) -> None:
        self.timed = [(PlannedRun.of(record), record.run) for record in records]
        self.hardware: set[str] = set()  # of the records behind the estimates so far

    def seconds(self, planned: PlannedRun) -> float | None:
        """None unless its chapter has been timed at that scale, on the same corpora."""
        peers = [(other, run) for other, run in self.timed if _kind(other) == _kind(planned)]
        if not peers:
            return None
        best = max(_likeness(planned, other) for other, _ in peers)
        runs = [run for other, run in peers if _likeness(planned, other) == best]
        self.hardware |= {run.provenance.hardware for run in runs}
        return median(run.seconds * _budget_ratio(planned, run) for run in runs)

    @property
    def method(self) -> str:
        if not self.hardware:
            return "No run like these has been timed on such a device, so there is no estimate."
        return (
            "Each estimate is the median recorded time of the most similar runs, scaled to its "
            f"number of examples. They were timed on {'; '.join(sorted(self.hardware))}."
        )


def _kind(planned: PlannedRun) -> tuple[object, ...]:
    where = planned.chapter, planned.scale, planned.corpus, planned.tested_on
    return *where, planned.is_baseline, planned.is_pretrained


def _likeness(one: PlannedRun, other: PlannedRun) -> tuple[bool, bool, int]:
    names = one.overrides.keys() | other.overrides.keys()
    differences = sum(one.overrides.get(name) != other.overrides.get(name) for name in names)
    return one.variant == other.variant, one.decoding == other.decoding, -differences


def _budget_ratio(planned: PlannedRun, timed: Run) -> float:
    """How many times as long it trains as the timed run did."""
    if planned.parent or planned.is_baseline or "train" not in timed.data:
        return 1
    rows = timed.data["train"].rows
    budget = planned.recipe.examples or planned.recipe.epochs * rows
    return budget / timed.budget if timed.budget else 1
