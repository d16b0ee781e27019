"""Where the benchmarks leave their figures, for the guide's page to show."""

import json
from pathlib import Path

from sumbook.experiments.records.provenance import provenance

FOLDER = Path(__file__).parent.parent / "book/guide/benchmarks"


def report(name: str, figures: dict[str, object]) -> None:
    FOLDER.mkdir(exist_ok=True)
    found = {"provenance": provenance("cpu").model_dump(mode="json"), **figures}
    (FOLDER / f"{name}.json").write_text(json.dumps(found, indent=1) + "\n", "utf-8")
