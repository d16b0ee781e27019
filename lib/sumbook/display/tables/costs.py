"""What each run cost, and on what hardware."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from string import ascii_uppercase

from sumbook.display.names import name_of
from sumbook.display.published import Records, with_yours
from sumbook.display.stages import by_stage
from sumbook.display.tables.scores import record_ids
from sumbook.display.tables.table import Cell, Cite, Table, together
from sumbook.experiments.records.comparable import ComparableRuns, and_larger_scales
from sumbook.experiments.records.record import Run
from sumbook.experiments.records.systems import System


class Machines:
    """A letter for each kind of hardware, where a table has more than one."""

    def __init__(self, systems: Iterable[System]) -> None:
        kinds = sorted({kind for system in systems for kind in system.hardware})
        self.mixed = len(kinds) > 1
        self._letters = {
            kind: ascii_uppercase[i % 26] * (i // 26 + 1) for i, kind in enumerate(kinds)
        }

    def of(self, system: System) -> str:
        """Its letters, or the name in full if one kind ran everything."""
        return ", ".join(self._letters[kind] if self.mixed else kind for kind in system.hardware)

    def notes(self) -> list[str]:
        key = "; ".join(f"({letter}) {kind}" for kind, letter in self._letters.items())
        doubt = "Even there they are rough, as one name can cover machines of very different speed."
        return [f"Times compare only on the same hardware: {key}. {doubt}"] if self.mixed else []


def cost_table(
    chapter: str, records: Records = None, *, scale: str | None = None, corpus: str | None = None
) -> Table:
    first, *others = map(_costs, and_larger_scales(chapter, with_yours(records), scale, corpus))
    return together([first, *(table for table in others if table.rows)])


def _costs(at: ComparableRuns) -> Table:
    timed = [
        replace(system, records=trainings)
        for system in at.own
        if system.run.kind == "neural" and system.tested_on == at.corpus
        if (trainings := tuple(record for record in system.records if not record.run.trained))
    ]
    if not timed:
        return Table(f"{at} No runs yet.", [], [])

    machines = Machines(timed)
    whole_run = partial(_whole_run, [record.run for system in timed for record in system.records])
    rows: list[dict[str, Cell]] = [
        {
            "System": name_of(system, at.paper.chapter),
            "Parameters": f"{system.run.parameters:,}",
            "Examples seen": by_stage(system, lambda run: run.examples, "{:,.0f}".format),
            "Training": by_stage(system, lambda run: run.train_seconds),
            "Whole run": by_stage(system, whole_run),
            "Hardware": machines.of(system),
            "Records": record_ids(system),
        }
        for system in timed
    ]
    notes = ["Wall times, on a machine that may have been shared. They are no benchmark."]
    notes += machines.notes()
    caption, wrap = f"{at} The mean cost of one seed.", {"System": 11, "Hardware": 10}
    columns = [name for name in rows[0] if name != "Records"]
    return Table(caption, columns, rows, notes, wrap, cite=Cite.of(timed))


def _whole_run(runs: Sequence[Run], run: Run) -> float:
    """A variant that reused another's network, as ABS+ does, has not counted its training."""
    alike = (each for each in runs if each.weights and each.weights == run.weights)
    first = next((each for each in alike if each.train_seconds == run.train_seconds), run)
    reused = first is not run or run.seconds < run.train_seconds
    return run.seconds + reused * run.train_seconds
