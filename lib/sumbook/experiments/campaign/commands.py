"""The `sumbook` command that carries out a planned run."""

import sys
from pathlib import Path

from sumbook.experiments.campaign.planned import PlannedRun
from sumbook.experiments.runs.job import set_flags


def command(planned: PlannedRun, out: Path, device: str, trained: Path | None) -> list[str]:
    """`trained` holds a network that is trained already. A decoding always has one."""
    if planned.tested_on:
        words = ["evaluate", str(trained), f"--corpus={planned.tested_on}"]
        words += set_flags(planned.decoding)
    else:
        words = ["train", planned.chapter, f"--variant={planned.variant}"]
        words += [f"--scale={planned.scale}", f"--corpus={planned.corpus}"]
        words += [f"--seed={planned.seed}", *set_flags(planned.overrides)]
        if trained:
            words.append(f"--reuse={trained}")
        if not planned.test:
            words.append("--no-test")
    return [sys.executable, "-m", "sumbook", *words, f"--device={device}", f"--out={out}"]
