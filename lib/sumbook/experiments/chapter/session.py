"""What a chapter's parameters ask for: checked at the top of the notebook, run further down."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from time import perf_counter
from typing import Any

from sumbook.corpora.fetching.corpus import fetch
from sumbook.corpora.fetching.sources import DOWNLOADS
from sumbook.corpora.store import UNVERIFIED, folder_of
from sumbook.errors import UserError
from sumbook.experiments.chapter.parameters import (
    RUNS_FILE,
    SECONDS_SPENT,
    Parameters,
    read_parameters,
)
from sumbook.experiments.kernel import attended
from sumbook.experiments.records.identity import (
    code_version,
    differences,
    fingerprint,
    identity,
)
from sumbook.experiments.records.provenance import describe_hardware
from sumbook.experiments.records.record import Record
from sumbook.experiments.runs.devices import pick_devices, require_gpu
from sumbook.experiments.runs.folder import folder_name, occupant
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.networks import Build
from sumbook.experiments.runs.notebook_code import is_a_copy, require_unpatched_library
from sumbook.experiments.runs.progress import Follower, tell
from sumbook.experiments.runs.running import run_job
from sumbook.experiments.runs.time_limit import (
    Limit,
    announce,
    has_a_pace,
    with_a_curve,
    with_earlier_budget,
)
from sumbook.experiments.runs.variants import Variant, read_code
from sumbook.papers import get_paper
from sumbook.papers.paper import Paper

# What the rest of a notebook may take: its other cells, the report and the web page.
REPORT_SECONDS, REPORT_SECONDS_A_RUN = 90, 15


@dataclass
class Session:
    paper: Paper
    parameters: Parameters
    seconds_to_start: float = 0.0  # most of it a download
    followers: Sequence[Follower] = ()  # of each network's training
    jobs: list[Job] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    _planned: dict[object, Job] = field(default_factory=dict)

    def place_jobs(self, build: Build | None = None) -> None:
        """Give each job a folder that it may use. A job is planned once, unless the reader's code
        has changed since."""
        given = self.parameters
        out = given.output_dir or Path("runs", self.paper.chapter)
        options = given.model_dump(include={"corpus", "device", "overrides", "processes"})
        jobs = []
        for seed, variant in product(given.seeds, _variants(self.paper, given, build)):
            if variant.is_baseline and seed != given.seeds[0]:  # a baseline has no seed
                continue
            if (key := (seed, variant.name, variant.code)) not in self._planned:
                self._planned[key] = Job.planned(variant, given.scale, out, seed=seed, **options)
            job = self._planned[key]
            jobs.append(replace(job, folder=_folder(out, job, given.minutes)))
        jobs = with_earlier_budget(jobs) if given.minutes else [*map(with_a_curve, jobs)]
        self.jobs = [job.claimable() for job in jobs]

    def run(self, build: Build | None = None) -> list[Record]:
        """Train and score each variant with each seed. Finished runs are kept, unfinished ones go
        on, and variants that differ only in what happens after training share one network.

        `build` is the function that the notebook defines. If it has been edited, it builds each of
        the paper's variants, and the runs are the reader's own.
        """
        started = perf_counter()
        require_unpatched_library()
        edited = build if build and not is_a_copy(build, self.paper.build) else None
        self.records = []
        self.place_jobs(edited)
        if edited:
            own = dict.fromkeys(job.variant.name for job in self.jobs if job.variant.code)
            tell(f"Your own code builds: {', '.join(own) or 'none of these'}.")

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
        if file := os.environ.get(RUNS_FILE):
            Path(file).write_text(fingerprint(*(identity(record.run) for record in self.records)))
        return self.records

    def _run(self, job: Job, trained: Path | None = None) -> Record:
        return run_job(replace(job, started=perf_counter(), followers=self.followers), trained)


def plan(chapter: str, namespace: Mapping[str, Any], followers: Sequence[Follower] = ()) -> Session:
    """Check every parameter in a notebook's `globals()`, so that a mistake costs no training."""
    started = perf_counter() - float(os.environ.get(SECONDS_SPENT, 0))
    given, paper = read_parameters(namespace), get_paper(chapter)
    if given.processes > (cores := os.cpu_count() or 1):
        raise UserError(f"processes={given.processes} is more than this machine's cores ({cores}).")
    make_ready(paper, given, may_ask=attended())
    session = Session(paper, given, followers=followers)
    session.place_jobs()
    session.seconds_to_start = perf_counter() - started
    return session


def _variants(paper: Paper, given: Parameters, build: Build | None = None) -> list[Variant]:
    names = given.variants or paper.run_by_default
    variants = [Variant.named(paper.chapter, name) for name in names]
    if build:
        _, code = read_code(build)
        for place, variant in enumerate(variants):
            if variant.base in paper.variants and not variant.code:
                variants[place] = replace(variant, code=code)
    return variants


def _folder(out: Path, job: Job, minutes: float) -> Path:
    """Runs that share `out` each get a folder of their own. If the usual name is taken by another
    chapter, or by another version of the code, the name says that too."""
    run = job.run
    asked = run.overrides | ({"minutes": f"{minutes:g}"} if minutes and has_a_pace(job) else {})
    plain = out / folder_name(run.scale, run.corpus, run.variant, run.seed, {})
    usual = out / folder_name(run.scale, run.corpus, run.variant, run.seed, asked)
    if (held := occupant(plain)) and held.overrides == asked:
        usual = plain  # before folders named their settings, it held any run

    apart = out / f"{run.chapter}-{usual.name}"
    if apart.exists() or ((held := occupant(usual)) and held.chapter != run.chapter):
        usual = apart
    apart = out / f"{usual.name}+code={code_version(run) or 'book'}"
    held = occupant(usual)
    is_edited = held and differences(held, run).keys() & {"code", "library"}
    return apart if apart.exists() or is_edited else usual


def make_ready(paper: Paper, given: Parameters, may_ask: bool) -> None:
    """The device is checked first, so that a machine which cannot train downloads nothing."""
    device, *_ = pick_devices(given.device, given.processes)
    if not all(variant.is_baseline for variant in _variants(paper, given)):
        require_gpu(paper, given.scale, given.device)
    fetch_if_wanted(paper, given, may_ask, describe_hardware(str(device)))


def fetch_if_wanted(paper: Paper, given: Parameters, may_ask: bool, hardware: str) -> None:
    """Nothing is downloaded without `fetch` or a person's yes, or for a run with a bad setting."""
    corpus = given.corpus or paper.default_corpus(given.scale)
    if corpus not in DOWNLOADS or folder_of(corpus) or folder_of(corpus + UNVERIFIED):
        return
    for variant in _variants(paper, given):
        variant.recipe(given.scale, corpus, given.overrides)

    download = DOWNLOADS[corpus]
    missing = f"The corpus {corpus!r} is not on this machine."
    if given.fetch or may_ask:
        tell(f"Device: {hardware}. {missing}")
    if not given.fetch and may_ask:
        tell(f"It is {download.describe()}. {download.terms}")
    if not (given.fetch or (may_ask and _agreed("Download it now?"))):
        raise UserError(
            f"{missing} To download it, add `-p fetch true`, or run `sumbook data fetch {corpus}`. "
            "If you have it elsewhere, set SUMBOOK_DATA to the folder that holds "
            f"{corpus}/."
        )
    for note in fetch(corpus, [], False, tell).notes:
        tell(note)


def _agreed(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False
