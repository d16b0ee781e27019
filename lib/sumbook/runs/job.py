"""One run, described and checked before any work starts."""

import json
import shlex
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import nn

from sumbook.choices import MAX_SEED
from sumbook.corpora.prepared import Prepared
from sumbook.corpora.store import Split, load_split, require
from sumbook.errors import UserError
from sumbook.papers import get_paper
from sumbook.papers.paper import Paper
from sumbook.results.provenance import Provenance, provenance
from sumbook.results.record import RECORD, Run, read_record
from sumbook.results.systems import FITTED
from sumbook.runs.preparing import training_split
from sumbook.runs.saved import MODEL, save
from sumbook.scoring.signature import TestSet
from sumbook.text.features import WordFeatures
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.devices import pick_device
from sumbook.training.distributed import ShareDone, SharedOut, leads, require_same
from sumbook.training.loop import Collate, History, fit


@dataclass(frozen=True)
class Job:
    paper: Paper
    variant: str
    scale: str
    corpus: str
    seed: int
    recipe: Any
    device: torch.device
    folder: Path
    test: bool  # False keeps the test split unread, for tuning
    provenance: Provenance
    processes: int = 1  # that train its network
    started: float = field(default_factory=time.perf_counter)

    @classmethod
    def checked(
        cls,
        chapter: str,
        variant: str | None,
        scale: str,
        out: str | Path,
        *,
        corpus: str | None = None,
        seed: int = 1,
        device: str = "auto",
        overrides: Mapping[str, object] | None = None,
        test: bool = True,
        keep_finished: bool = False,
        processes: int = 1,
    ) -> "Job":
        """`keep_finished` accepts a folder that already holds this very run."""
        paper = get_paper(chapter)
        variant, corpus = variant or paper.headline, corpus or paper.default_corpus(scale)
        recipe = paper.recipe_for(variant, scale, corpus, overrides)
        if isinstance(seed, bool) or not isinstance(seed, int) or not 0 <= seed <= MAX_SEED:
            raise UserError(f"The seed must be a whole number from 0 to {MAX_SEED}, not {seed!r}.")
        if variant in paper.baselines:
            processes = 1
        if processes > recipe.batch_size:
            raise UserError(
                f"{processes} processes cannot share a batch of {recipe.batch_size}. Use fewer "
                "processes, or set a larger batch_size."
            )
        where = pick_device(device)
        needed = ["train", *(["valid"] if paper.task == "summaries" else []), *["test"] * test]
        for split in needed:  # a classifier holds its validation rows out of the training split
            require(corpus, split, paper.task)
        origin = provenance(str(where))
        job = cls(
            paper, variant, scale, corpus, seed, recipe, where, Path(out), test, origin, processes
        )
        if not (keep_finished and job.is_finished()):
            require_free(job.folder, scale)
        return job

    def is_finished(self) -> bool:
        """Whether the folder holds this very run: the same command, recipe and data."""
        if not (self.folder / RECORD).exists():
            return False
        record = read_record(self.folder)
        found = record.run
        if found.command != self.describe([]).command:
            return False
        fitted = FITTED if "tuned_on" in found.notes else set()
        recipe = self.paper.recipe.checked(found.recipe).model_dump(exclude=fitted)
        data = {"train": found.data["train"]}
        data |= {"test": record.splits["test"].test_set} if self.test else {}
        same_data = all(self._hash(name) == rows.hash for name, rows in data.items())
        return same_data and recipe == self.recipe.model_dump(exclude=fitted)

    def _hash(self, name: str) -> str:
        prepared = name == "train" and self.paper.task == "summaries"
        return (training_split(self.corpus, self.recipe) if prepared else self.split(name)).hash

    def split(self, name: str) -> Split:
        return load_split(self.corpus, name, self.paper.task, getattr(self.recipe, f"{name}_rows"))

    @property
    def overrides(self) -> dict[str, object]:
        usual = self.paper.recipe_for(self.variant, self.scale, self.corpus).model_dump()
        if self.recipe.epochs != usual["epochs"] and self.recipe.examples:
            usual["examples"] = None  # as it would be, were `epochs` set alone
        return {name: value for name, value in self.recipe if value != usual[name]}

    @property
    def arguments(self) -> list[str]:
        """What `sumbook` needs for this run, but for its folder and device."""
        words = ["train", self.paper.name, "--variant", self.variant]
        words += ["--scale", self.scale, "--corpus", self.corpus, "--seed", str(self.seed)]
        return [*words, *set_flags(self.overrides), *([] if self.test else ["--no-test"])]

    def describe(self, splits: Sequence[Split | Prepared], **more: Any) -> Run:
        """The record's account of this run."""
        command, notes = ["sumbook", *self.arguments], {}
        if (n := self.processes) > 1:
            command = ["torchrun", "--standalone", "--nproc-per-node", str(n), "-m", *command]
            notes = {"processes": n}
        return Run(
            chapter=self.paper.name,
            variant=self.variant,
            scale=self.scale,
            seed=self.seed,
            kind="baseline" if self.variant in self.paper.baselines else "neural",
            corpus=self.corpus,
            data={s.name: TestSet(s.corpus, s.name, len(s), s.hash) for s in splits},
            recipe=self.recipe.model_dump(),
            overrides=self.overrides,
            notes=notes,
            command=shlex.join([*command, "--out", f"runs/{self.variant}-seed{self.seed}"]),
            provenance=self.provenance,
            **more,
        )

    def fit(
        self,
        network: nn.Module,
        examples: tuple[Sequence[Any], Sequence[Any]],
        collate: Collate,
        run: Run,
        vocabulary: Vocabulary,
        features: WordFeatures | None = None,
        monitor: Callable[[], Mapping[str, float]] = dict,
    ) -> None:
        """Train on (training, validation) examples, keeping the best model so far on disk.

        Of several processes, only the leader returns, and goes on to score.
        """
        parameters = sum(parameter.numel() for parameter in network.parameters())

        def keep(history: History) -> None:
            so_far = asdict(history) | {"parameters": parameters}
            described = Run.model_validate(run.model_dump() | so_far)
            save(self.folder / MODEL, network, described, vocabulary, features)

        model = network.to(self.device)
        if self.processes > 1:
            require_same(run.model_dump_json(exclude={"provenance"}))
            model = SharedOut(network, collate, self.seed)
            collate = model.collate
        if not leads():
            fit(model, *examples, collate, self.recipe, self.seed)
            raise ShareDone

        (self.folder / RECORD).unlink(missing_ok=True)
        label = f"{self.variant}, seed {self.seed}"
        history = fit(
            model,
            *examples,
            collate,
            self.recipe,
            self.seed,
            label=label,
            monitor=monitor,
            on_best=keep,
        )
        keep(history)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started


def first_rows(split: Split, recipe: Any) -> Split:
    return Split(split.corpus, split.name, split.rows[: getattr(recipe, f"{split.name}_rows")])


def require_free(folder: Path, scale: str) -> None:
    """Only a smoke run may be overwritten, and only by another."""
    if file := next((path for path in (folder, *folder.parents) if path.is_file()), None):
        raise UserError(f"{file} is a file, so it cannot hold a run. Name a folder.")
    if (folder / RECORD).exists() and not scale == read_record(folder).run.scale == "smoke":
        raise UserError(f"{folder} already holds a finished run. Delete it, or use another folder.")


def set_flags(settings: Mapping[str, object]) -> list[str]:
    texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in settings.items()}
    return [part for name, text in texts.items() for part in ("--set", f"{name}={text}")]
