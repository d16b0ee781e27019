"""Other people's systems, known by the summaries that they released.

Each has a record in `book/outside/NAME`, with the scores of each row and no text.
"""

import shlex
from collections.abc import Sequence
from pathlib import Path

from sumbook.corpora.store import Split
from sumbook.experiments.records.provenance import provenance
from sumbook.experiments.records.record import (
    Evidence,
    Record,
    Run,
    load_records,
    sha256,
    write_record,
)
from sumbook.experiments.records.systems import System
from sumbook.paths import OUTSIDE


def outside_systems(root: Path = OUTSIDE) -> dict[str, System]:
    return {record.run.variant: System((record,)) for record in load_records(root)}


def write_outside(
    name: str, title: str, source: str, summaries: Sequence[str], split: Split, root: Path = OUTSIDE
) -> Record:
    """Score one summary for each row of `split`. `source` says where they were released."""
    command = ["python", "benchmarks/outside.py", name, "SUMMARIES", "--corpus", split.corpus]
    run = Run(
        chapter="outside",
        variant=name,
        scale="paper",
        seed=1,
        kind="outside",
        corpus=split.corpus,
        data={},
        recipe={},
        notes={"title": title, "source": source, "outputs": sha256("\n".join(summaries).encode())},
        command=shlex.join([*command, "--title", title, "--source", source]),
        provenance=provenance("cpu"),
    )
    return write_record(root / name, run, {split.name: Evidence.of(summaries, split)}, outputs=None)
