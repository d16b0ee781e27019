"""Figures' data from runs whose weights are not committed. `benchmarks/figure_data.py` makes it."""

from typing import Any, Literal

from pydantic import BaseModel

from sumbook.experiments.records.record import Record
from sumbook.files import read_versioned
from sumbook.paths import BOOK

FOLDER = BOOK / "figures"


class Study(BaseModel):
    format: Literal[1] = 1
    record: str  # the id of the run's record
    variant: str
    scale: str
    corpus: str
    data: Any

    @classmethod
    def of(cls, record: Record, data: Any) -> "Study":
        run = record.run
        named = {"variant": run.variant, "scale": run.scale, "corpus": run.corpus}
        return cls.model_validate({"record": record.id, "data": data, **named})


def load_study(variant: str) -> Study:
    file = FOLDER / f"{variant}.json"
    return read_versioned(file, Study, "a figure's data", "See benchmarks/figure_data.py.")


def provenance(*studies: Study) -> str:
    settings = dict.fromkeys(f"scale {study.scale} on {study.corpus}" for study in studies)
    records = ", ".join(f"{study.record} ({study.variant})" for study in studies)
    return f"Trained at {' or '.join(settings)}; record{'s' * (len(studies) > 1)} {records}."
