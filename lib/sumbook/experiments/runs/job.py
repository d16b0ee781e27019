"""One run, described and checked before any work starts. `running.run_job` carries it out."""

import json
import shlex
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import torch

from sumbook.choices import MAX_SEED
from sumbook.corpora.prepared import Prepared
from sumbook.corpora.store import Split, load_split, require
from sumbook.errors import UserError
from sumbook.experiments.records.identity import (
    AFTER_TRAINING,
    FITTED,
    differences,
    fingerprint,
    identity,
    in_words,
)
from sumbook.experiments.records.provenance import Provenance, provenance, require_current_library
from sumbook.experiments.records.record import RECORD, Run, Values, read_record
from sumbook.experiments.runs.data_parallel import is_main_process
from sumbook.experiments.runs.devices import pick_device, require_gpu
from sumbook.experiments.runs.folder import in_a_path, require_free, resume_history, unfinished
from sumbook.experiments.runs.networks import Build
from sumbook.experiments.runs.progress import Follower, tell, training_split
from sumbook.experiments.runs.variants import Variant
from sumbook.experiments.runs.warm_start import WarmStart
from sumbook.papers.paper import Paper
from sumbook.papers.recipes import Recipe, SummarizerRecipe
from sumbook.scoring.signature import TestSet

R = TypeVar("R", bound=Recipe)


@dataclass(frozen=True)
class Job:
    variant: Variant
    scale: str
    corpus: str
    seed: int
    recipe: Recipe
    device: torch.device
    folder: Path
    test: bool  # False keeps the test split unread, for tuning
    provenance: Provenance
    processes: int = 1  # that train its network
    start: WarmStart | None = None
    started: float = field(default_factory=time.perf_counter)
    earlier: Run | None = None  # the run so far, if this job goes on from its checkpoint
    earlier_attempts: Sequence[Mapping[str, Any]] = ()  # see `folder.resume_history`
    followers: Sequence[Follower] = ()  # of its training, if that is in this process

    @classmethod
    def checked(
        cls, chapter: str, variant: str | Build | None, scale: str, out: str | Path, **options: Any
    ) -> "Job":
        """A job whose folder has been checked too. It takes the options of `planned`."""
        return cls.planned(Variant.named(chapter, variant), scale, out, **options).claimable()

    @classmethod
    def planned(
        cls,
        variant: Variant,
        scale: str,
        out: str | Path,
        *,
        corpus: str | None = None,
        seed: int = 1,
        device: str = "auto",
        overrides: Mapping[str, object] | None = None,
        test: bool = True,
        processes: int = 1,
    ) -> "Job":
        """Check the settings, the device and the corpus."""
        paper, folder = variant.paper, Path(out).expanduser()
        corpus = corpus or paper.default_corpus(scale)
        recipe = variant.recipe(scale, corpus, overrides)
        if isinstance(seed, bool) or not isinstance(seed, int) or not 0 <= seed <= MAX_SEED:
            raise UserError(f"The seed must be a whole number from 0 to {MAX_SEED}, not {seed!r}.")
        if variant.is_baseline:
            processes, recipe = 1, recipe.changed({"start_from": None})
        if variant.is_pretrained and processes > 1:
            raise UserError(f"{variant.name} is fine-tuned in one process. Set processes to 1.")
        if variant.is_pretrained and recipe.start_from:
            raise UserError(f"{variant.name} has weights of its own, so it takes no start_from.")
        if processes > recipe.batch_size:
            raise UserError(
                f"{processes} processes cannot share a batch of {recipe.batch_size}. Use fewer "
                "processes, or set a larger batch_size."
            )
        start = WarmStart.checked(recipe.start_from, paper) if recipe.start_from else None
        if start:
            recipe = recipe.changed({"start_from": start.name})
        where = pick_device(device)
        if not variant.is_baseline:
            require_gpu(paper, scale, device)
        require(corpus, "train", paper.task)
        if paper.task == "summaries":  # a classifier can hold rows out of the training split
            require(corpus, "valid", paper.task)
        if test:
            require(corpus, "test", paper.task)
        origin = provenance(str(where))
        return cls(
            variant, scale, corpus, seed, recipe, where, folder, test, origin, processes, start
        )

    def claimable(self) -> "Job":
        """This job, if its folder is free or holds this very run, finished or not."""
        if self.start and self.start.lies_in(self.folder):
            raise UserError(
                f"{self.folder} holds the model that this run starts from. Use another folder."
            )
        require_current_library()
        if is_main_process() and not self.is_kept():
            require_free(self.folder, self.run)
        return self

    def resumed(self) -> "Job":
        """This job, told of the checkpoint in its folder if there is one."""
        if not (earlier := unfinished(self.folder)):
            return self
        if changed := differences(earlier, self.run):
            tell(f"Changed since the checkpoint: {in_words(changed)}.")
        attempts, started = resume_history(earlier, self.run), self.started - earlier.seconds
        return replace(self, earlier=earlier, earlier_attempts=attempts, started=started)

    @cached_property
    def run(self) -> Run:
        """What is known of the run before its corpus is read."""
        return self.describe([])

    @property
    def paper(self) -> Paper:
        return self.variant.paper

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started

    @property
    def training(self) -> str:
        """Jobs that agree in this train the very same network."""
        variant = self.variant
        built_by = variant.name if variant.is_baseline else variant.code and variant.code.name
        return fingerprint(built_by, identity(self.run, ignoring={"variant", *AFTER_TRAINING}))

    def recipe_as(self, kind: type[R]) -> R:
        """The recipe, for code that needs the settings of one kind of model."""
        assert isinstance(self.recipe, kind)
        return self.recipe

    def split(self, name: str) -> Split:
        limit = getattr(self.recipe, f"{name}_rows")
        if name == "valid" and self.recipe.shuffle_valid:
            return load_split(self.corpus, name, self.paper.task).drawn(limit)
        return load_split(self.corpus, name, self.paper.task, limit)

    def prepared(self) -> Prepared:
        """A summarizer's training split, tokenized."""
        return training_split(self.corpus, self.recipe_as(SummarizerRecipe))

    def is_kept(self) -> bool:
        """Whether there is nothing to do. A smoke run is always made again."""
        return self.scale != "smoke" and self.is_finished()

    def is_finished(self) -> bool:
        """Whether the folder holds the record of this very run."""
        if not (self.folder / RECORD).exists():
            return False
        record = read_record(self.folder)
        found, tested = record.run, record.splits.get("test")
        fitted = FITTED if "tuned_on" in found.notes else set()
        if found.trained or self.test != bool(tested) or differences(found, self.run, fitted):
            return False
        if tested and self.split("test").hash != tested.test_set.hash:
            return False
        return not differences(found, self.describe(self.training_data()), fitted)

    def training_data(self) -> list[Split | Prepared]:
        """A classifier may draw its validation rows from the training split."""
        if self.paper.task == "labels":
            return [self.split("train")]
        return [self.prepared(), self.split("valid")]

    @property
    def overrides(self) -> dict[str, object]:
        """The settings that differ from the variant's own at this scale."""
        usual = dict(self.variant.recipe(self.scale, self.corpus))
        if self.start and self.start.given == usual["start_from"]:
            usual["start_from"] = self.start.name
        if self.recipe.epochs != usual["epochs"] and self.recipe.examples:
            usual["examples"] = None  # as it would be, were `epochs` set alone
        return {name: value for name, value in self.recipe if value != usual[name]}

    def arguments(self, variant: str, start_from: str | None) -> list[str]:
        """What `sumbook` needs for this run, but for its folder and device. The caller says how
        to name the variant and the warm start, as a record may hold no path."""
        settings = self.overrides | ({"start_from": start_from} if start_from else {})
        place = self.paper.chapter, variant, self.scale, self.corpus, self.seed
        return train_arguments(*place, settings, self.test)

    @property
    def command(self) -> str:
        """What repeats the run on another machine."""
        before, start_from = self.start.elsewhere() if self.start else ([], None)
        words = ["sumbook", *self.arguments(self.variant.name, start_from)]
        if (n := self.processes) > 1:
            words = ["torchrun", "--standalone", "--nproc-per-node", str(n), "-m", *words]
        out = f"runs/{in_a_path(self.variant.name)}-seed{self.seed}"
        if self.start:
            out += f"-from-{self.start.card.run.weights:.6}"
        return " && ".join([*before, shlex.join([*words, "--out", out])])

    def describe(self, splits: Sequence[Split | Prepared], **more: Any) -> Run:
        """The record's account of this run."""
        code = self.variant.code
        notes = {
            "resumed": self.earlier_attempts,
            "processes": self.processes if self.processes > 1 else None,
            "started_from": self.start.notes if self.start else None,
            "code": code and code.hash,
            "code_nearby": code and code.nearby != code.hash and code.nearby,
        }
        return Run(
            chapter=self.paper.chapter,
            variant=self.variant.name,
            scale=self.scale,
            seed=self.seed,
            kind="baseline" if self.variant.is_baseline else "neural",
            corpus=self.corpus,
            data={s.name: TestSet(s.corpus, s.name, len(s), s.hash) for s in splits},
            recipe=self.recipe.model_dump(),
            overrides=self.overrides,
            notes={name: note for name, note in notes.items() if note},
            command=self.command,
            provenance=self.provenance,
            **more,
        )


def train_arguments(
    chapter: str, variant: str, scale: str, corpus: str, seed: int, settings: Values, test: bool
) -> list[str]:
    words = ["train", chapter, "--variant", variant, "--scale", scale, "--corpus", corpus]
    return [*words, "--seed", str(seed), *set_flags(settings), *([] if test else ["--no-test"])]


def set_flags(settings: Mapping[str, object]) -> list[str]:
    texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in settings.items()}
    return [part for name, text in texts.items() for part in ("--set", f"{name}={text}")]
