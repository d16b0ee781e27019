"""One run, described and checked before any work starts."""

import json
import shlex
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from torch import nn

from sumbook.choices import MAX_SEED
from sumbook.corpora.kinds import corpus_kind
from sumbook.corpora.prepared import Prepared
from sumbook.corpora.store import Split, load_split, require
from sumbook.errors import UserError
from sumbook.experiments.records.provenance import Provenance, provenance
from sumbook.experiments.records.record import RECORD, Run, read_record
from sumbook.experiments.records.systems import FITTED
from sumbook.experiments.runs import custom_variants, resuming
from sumbook.experiments.runs.checkpoint_file import CHECKPOINT
from sumbook.experiments.runs.checkpoints import Checkpoints
from sumbook.experiments.runs.data_parallel import (
    DataParallelModel,
    WorkerFinished,
    is_main_process,
    require_same,
)
from sumbook.experiments.runs.devices import pick_device
from sumbook.experiments.runs.folder import require_free
from sumbook.experiments.runs.model_files import MODEL, save
from sumbook.experiments.runs.preparing import training_split
from sumbook.experiments.runs.progress import terminal
from sumbook.experiments.runs.training import fit
from sumbook.experiments.runs.warm_start import WarmStart
from sumbook.papers import get_paper
from sumbook.papers.paper import Paper
from sumbook.scoring.signature import TestSet
from sumbook.text.features import WordFeatures
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.loop import Collate, budget_of
from sumbook.training.state import History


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
    start: WarmStart | None = None
    started: float = field(default_factory=time.perf_counter)
    earlier: Run | None = None  # the run so far, if this job goes on from its checkpoint
    sittings: Sequence[Mapping[str, Any]] = ()  # see `resuming.account`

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
        processes: int = 1,
    ) -> "Job":
        """The folder may hold this very run, finished or not, but no other."""
        variant = variant or get_paper(chapter).headline
        custom_variants.allow(variant)
        paper = custom_variants.paper_for(chapter, variant)
        corpus = corpus or paper.default_corpus(scale)
        recipe = paper.recipe_for(variant, scale, corpus_kind(corpus), overrides)
        if isinstance(seed, bool) or not isinstance(seed, int) or not 0 <= seed <= MAX_SEED:
            raise UserError(f"The seed must be a whole number from 0 to {MAX_SEED}, not {seed!r}.")
        if variant in paper.baselines:
            processes, recipe = 1, recipe.changed({"start_from": None})
        start = None
        if recipe.start_from:
            if variant in paper.pretrained:
                raise UserError(f"{variant} has weights of its own, so it takes no start_from.")
            start = WarmStart.checked(recipe.start_from, paper, Path(out).expanduser())
            recipe = recipe.changed({"start_from": start.name})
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
            paper,
            variant,
            scale,
            corpus,
            seed,
            recipe,
            where,
            Path(out).expanduser(),
            test,
            origin,
            processes,
            start,
        )
        if is_main_process() and (scale == "smoke" or not job.is_finished()):
            require_free(job.folder, job.describe([]))
            if earlier := resuming.unfinished(job.folder):
                resuming.changes(earlier, job.describe([]), job.folder)
        return job

    def resumed(self) -> "Job":
        """This job, told of the checkpoint in its folder if there is one."""
        if not (earlier := resuming.unfinished(self.folder)):
            return self
        now = self.describe([])
        if changed := resuming.changes(earlier, now, self.folder):
            print(f"Changed since the checkpoint: {resuming.listed(changed)}.", file=terminal())
        sittings = resuming.account(earlier, now, self.folder)
        started = self.started - earlier.seconds
        return replace(self, earlier=earlier, sittings=sittings, started=started)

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
        kind = corpus_kind(self.corpus)
        usual = dict(self.paper.recipe_for(self.variant, self.scale, kind))
        if self.start and self.start.given == usual["start_from"]:
            usual["start_from"] = self.start.name
        if self.recipe.epochs != usual["epochs"] and self.recipe.examples:
            usual["examples"] = None  # as it would be, were `epochs` set alone
        return {name: value for name, value in self.recipe if value != usual[name]}

    def arguments(self, start_from: str | None) -> list[str]:
        """What `sumbook` needs for this run, but for its folder and device."""
        settings = self.overrides | ({"start_from": start_from} if start_from else {})
        words = ["train", self.paper.chapter, "--variant", self.variant]
        words += ["--scale", self.scale, "--corpus", self.corpus, "--seed", str(self.seed)]
        return [*words, *set_flags(settings), *([] if self.test else ["--no-test"])]

    def describe(self, splits: Sequence[Split | Prepared], **more: Any) -> Run:
        """The record's account of this run."""
        before, start_from = self.start.elsewhere() if self.start else ([], None)
        command = ["sumbook", *self.arguments(start_from)]
        notes: dict[str, Any] = {"resumed": self.sittings} if self.sittings else {}
        if (n := self.processes) > 1:
            command = ["torchrun", "--standalone", "--nproc-per-node", str(n), "-m", *command]
            notes["processes"] = n
        name = f"{custom_variants.in_a_path(self.variant)}-seed{self.seed}"
        if self.start:
            notes["started_from"] = self.start.notes
            name += f"-from-{self.start.card.run.weights:.6}"
        return Run(
            chapter=self.paper.chapter,
            variant=self.variant,
            scale=self.scale,
            seed=self.seed,
            kind="baseline" if self.variant in self.paper.baselines else "neural",
            corpus=self.corpus,
            data={s.name: TestSet(s.corpus, s.name, len(s), s.hash) for s in splits},
            recipe=self.recipe.model_dump(),
            overrides=self.overrides,
            notes=notes,
            command=" && ".join([*before, shlex.join([*command, "--out", f"runs/{name}"])]),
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
        """Train on (training, validation) examples, keeping a checkpoint and the best model so far.

        Of several processes, only the leader returns, and goes on to score.
        """
        if self.start and not self.earlier:
            self.start.load_into(network)
        parameters = sum(parameter.numel() for parameter in network.parameters())

        def keep(history: History) -> None:
            learnt = asdict(history) | {"parameters": parameters}
            described = Run.model_validate(run.model_dump() | learnt)
            save(self.folder / MODEL, network, described, vocabulary, features)

        def so_far() -> dict[str, Any]:
            return run.model_dump(mode="json") | {"seconds": self.seconds}

        if self.earlier:
            budget = budget_of(self.recipe, examples[0])
            resuming.require_same_data(self.earlier, run, self.folder, budget)
        checkpoints = Checkpoints(self.folder / CHECKPOINT, so_far)
        model = network.to(self.device)
        if self.processes > 1:
            require_same(run.model_dump_json(exclude={"provenance", "notes"}))
            model = DataParallelModel(network, collate, self.seed)
            collate = model.collate
        if not is_main_process():
            fit(model, *examples, collate, self.recipe, self.seed, checkpoints=checkpoints)
            raise WorkerFinished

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
            checkpoints=checkpoints,
        )
        keep(history)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started


def first_rows(split: Split, recipe: Any) -> Split:
    return Split(split.corpus, split.name, split.rows[: getattr(recipe, f"{split.name}_rows")])


def set_flags(settings: Mapping[str, object]) -> list[str]:
    texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in settings.items()}
    return [part for name, text in texts.items() for part in ("--set", f"{name}={text}")]
