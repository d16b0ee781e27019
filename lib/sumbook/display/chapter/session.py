"""What a chapter's parameters ask for: checked at the top of the notebook, run further down."""

import ast
import inspect
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import perf_counter
from typing import Any

from sumbook.display.chapter.parameters import Parameters, read_parameters
from sumbook.errors import UserError
from sumbook.experiments.records.record import Record
from sumbook.experiments.runs import custom_variants
from sumbook.experiments.runs.devices import pick_devices
from sumbook.experiments.runs.folder import occupant
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.networks import Build
from sumbook.experiments.runs.resuming import AFTER_TRAINING
from sumbook.experiments.runs.running import execute
from sumbook.papers import get_paper


@dataclass
class Session:
    parameters: Parameters
    jobs: list[Job]
    records: list[Record] = field(default_factory=list)

    def run(self, build: Build | None = None) -> list[Record]:
        """Train and score each variant with each seed. Finished runs are kept, unfinished ones go
        on, and variants that differ only in what happens after training share one network."""
        if build and _tree(build) != _tree(get_paper(self.jobs[0].paper.chapter).build):
            raise UserError("Put an edited build in a module, and name it as MODULE:FUNCTION.")
        self.records = []
        trained: dict[str, Path] = {}
        for job in self.jobs:
            built_by = job.variant if custom_variants.is_own(job.variant) else job.paper.chapter
            training = f"{built_by} {job.seed} {job.recipe.model_dump(exclude=AFTER_TRAINING)}"
            record = execute(replace(job, started=perf_counter()), trained.get(training))
            if record.run.kind == "neural":
                trained.setdefault(training, job.folder)
            self.records.append(record)
        return self.records

    def model(self, variant: str | None = None) -> Path | None:
        """The folder of a network that `run` trained: the variant's if it ran, else the first."""
        neural = [record for record in self.records if record.run.kind == "neural"]
        named = [record for record in neural if record.run.variant == variant]
        return next((record.folder for record in named + neural), None)


def start(chapter: str, namespace: Mapping[str, Any]) -> Session:
    """Check every parameter in a notebook's `globals()`, so that a mistake costs no training."""
    given, paper = read_parameters(namespace), get_paper(chapter)
    if given.processes > (cores := os.cpu_count() or 1):
        raise UserError(f"processes={given.processes} is more than this machine's cores ({cores}).")
    pick_devices(given.device, given.processes)
    corpus = given.corpus or paper.default_corpus(given.scale)
    out = given.output_dir or Path("runs", chapter)
    jobs = [
        Job.checked(
            chapter,
            variant,
            given.scale,
            _folder(
                out,
                chapter,
                f"{given.scale}-{corpus}-{custom_variants.in_a_path(variant)}-seed{seed}",
            ),
            corpus=corpus,
            seed=seed,
            device=given.device,
            overrides=given.overrides,
            processes=given.processes,
        )
        for seed in given.seeds
        for variant in given.variants or paper.variants_and_baselines
        if variant not in paper.baselines or seed == given.seeds[0]  # a baseline has no seed
    ]
    return Session(given, jobs)


def _tree(build: Build) -> str:
    return ast.dump(ast.parse(inspect.getsource(build)))


def _folder(out: Path, chapter: str, name: str) -> Path:
    """Chapters may share `out`, and a variant's name. The second then adds its own name."""
    held, apart = occupant(out / name), out / f"{chapter}-{name}"
    return apart if apart.exists() or (held and held.chapter != chapter) else out / name
