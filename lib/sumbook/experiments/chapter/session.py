"""What a chapter's parameters ask for: checked at the top of the notebook, run further down."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import perf_counter
from typing import Any

from sumbook.errors import UserError
from sumbook.experiments.chapter.fetching import fetch_if_wanted
from sumbook.experiments.chapter.parameters import SECONDS_SPENT, Parameters, read_parameters
from sumbook.experiments.kernel import attended
from sumbook.experiments.records.record import Record
from sumbook.experiments.runs.folder import folder_name, occupant
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.networks import Build
from sumbook.experiments.runs.notebook_code import is_a_copy, require_unpatched_library
from sumbook.experiments.runs.progress import terminal
from sumbook.experiments.runs.resuming import code_changed
from sumbook.experiments.runs.running import run_job
from sumbook.experiments.runs.time_limit import Limit, announce, has_a_pace, with_earlier_budget
from sumbook.experiments.runs.training import Follower
from sumbook.experiments.runs.variants import Variant, read_code
from sumbook.papers import get_paper
from sumbook.papers.paper import Paper

# What the rest of a notebook may take: its other cells, the report and the web page.
REPORT_SECONDS, REPORT_SECONDS_A_RUN = 90, 15


@dataclass
class Session:
    paper: Paper
    parameters: Parameters
    jobs: list[Job]
    seconds_to_start: float = 0.0  # most of it a download
    followers: Sequence[Follower] = ()  # of each network's training
    records: list[Record] = field(default_factory=list)

    def run(self, build: Build | None = None) -> list[Record]:
        """Train and score each variant with each seed. Finished runs are kept, unfinished ones go
        on, and variants that differ only in what happens after training share one network.

        `build` is the function that the notebook defines. If it has been edited, it builds each of
        the paper's variants, and the runs are the reader's own.
        """
        started = perf_counter()
        require_unpatched_library()
        edited = build if build and not is_a_copy(build, self.paper.build) else None
        self.jobs, self.records = _jobs(self.paper, self.parameters, edited), []
        if edited:
            own = dict.fromkeys(job.variant.name for job in self.jobs if job.variant.code)
            print(f"Your own code builds: {', '.join(own) or 'none of these'}.", file=terminal())

        limit, found = None, {}
        if minutes := self.parameters.minutes:
            afterwards = REPORT_SECONDS + REPORT_SECONDS_A_RUN * len(self.jobs)
            limit = Limit(minutes, started - self.seconds_to_start, afterwards)
            # They have no budget to cut, so the networks get the time that they leave.
            found = {job.folder: self._run(job) for job in self.jobs if job.variant.is_baseline}
        rest = announce([job for job in self.jobs if job.folder not in found], limit)

        trained: dict[str, Path] = {}
        for job in rest:
            found[job.folder] = record = self._run(job, trained.get(job.training))
            if record.run.kind == "neural":
                trained.setdefault(job.training, job.folder)
            self.records.append(record)
        self.records = [found[job.folder] for job in self.jobs]
        return self.records

    def _run(self, job: Job, trained: Path | None = None) -> Record:
        return run_job(replace(job, started=perf_counter(), followers=self.followers), trained)


def plan(chapter: str, namespace: Mapping[str, Any], followers: Sequence[Follower] = ()) -> Session:
    """Check every parameter in a notebook's `globals()`, so that a mistake costs no training."""
    started = perf_counter() - float(os.environ.get(SECONDS_SPENT, 0))
    given, paper = read_parameters(namespace), get_paper(chapter)
    if given.processes > (cores := os.cpu_count() or 1):
        raise UserError(f"processes={given.processes} is more than this machine's cores ({cores}).")
    fetch_if_wanted(paper, given, may_ask=attended())
    return Session(paper, given, _jobs(paper, given), perf_counter() - started, followers)


def _jobs(paper: Paper, given: Parameters, build: Build | None = None) -> list[Job]:
    names = given.variants or paper.run_by_default
    variants = [Variant.named(paper.chapter, name) for name in names]
    if build:
        _, code = read_code(build)
        for place, variant in enumerate(variants):
            if variant.base in paper.variants and not variant.code:
                variants[place] = replace(variant, code=code)
    out = given.output_dir or Path("runs", paper.chapter)
    options = given.model_dump(include={"corpus", "device", "overrides", "processes"})
    jobs = [
        Job.planned(variant, given.scale, out, seed=seed, **options)
        for seed in given.seeds
        for variant in variants
        if not variant.is_baseline or seed == given.seeds[0]  # a baseline has no seed
    ]
    jobs = [replace(job, folder=_folder(out, job, given.minutes)) for job in jobs]
    return [job.claimable() for job in (with_earlier_budget(jobs) if given.minutes else jobs)]


def _folder(out: Path, job: Job, minutes: float) -> Path:
    """Runs that share `out` each get a folder of their own. If the usual name is taken by another
    chapter, or by an earlier version of the reader's code, the name says that too."""
    run = job.describe([])
    asked = run.overrides | ({"minutes": f"{minutes:g}"} if minutes and has_a_pace(job) else {})
    plain = out / folder_name(run.scale, run.corpus, run.variant, run.seed, {})
    usual = out / folder_name(run.scale, run.corpus, run.variant, run.seed, asked)
    if (held := occupant(plain)) and held.overrides == asked:
        usual = plain  # before folders named their settings, it held any run

    apart = out / f"{run.chapter}-{usual.name}"
    if apart.exists() or ((held := occupant(usual)) and held.chapter != run.chapter):
        usual = apart
    apart = out / f"{usual.name}+code={run.code or '':.6}"
    if apart.exists() or ((held := occupant(usual)) and code_changed(held, run)):
        usual = apart
    return usual
