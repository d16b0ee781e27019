"""Short names for the hardware behind a table's timings."""

from collections.abc import Iterable
from string import ascii_uppercase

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
