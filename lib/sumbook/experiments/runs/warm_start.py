"""A warm start: training that begins from a trained model's vocabulary and weights."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from sumbook.errors import UserError
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.progress import tell
from sumbook.papers import get_paper
from sumbook.papers.paper import Paper


@dataclass(frozen=True)
class WarmStart:
    given: str  # the setting `start_from`, as the user wrote it
    committed: bool  # whether it is one of the book's models
    folder: Path
    card: model_files.Card

    @classmethod
    def checked(cls, given: str, paper: Paper) -> "WarmStart":
        """Only the model's files are read. Whatever code built it is never run."""
        model = model_files.chosen(given)
        committed = model in model_files.names()
        folder = model_files.locate(model if committed else Path(model).expanduser())
        card = model_files.read_card(folder)
        if get_paper(card.run.chapter).task != paper.task:
            raise UserError(
                f"start_from names a model of {card.run.chapter}, which has another task than "
                f"{paper.chapter}."
            )
        card.require_finished(given)
        return cls(given, committed, folder, card)

    @property
    def name(self) -> str:
        """What the stored recipe says in place of a path: the variant, and its weights' hash."""
        return f"{self.card.run.variant}@{self.card.run.weights:.12}"

    @property
    def notes(self) -> dict[str, Any]:
        """What a record keeps of the run that made the weights."""
        run = self.card.run
        kept = {"weights", "chapter", "variant", "scale", "corpus", "seed", "examples"}
        code = run.provenance.model_dump(include={"commit", "uncommitted"})
        return run.model_dump(include=kept) | code

    def lies_in(self, run_folder: Path) -> bool:
        return run_folder.resolve() in (self.folder.resolve(), self.folder.resolve().parent)

    def elsewhere(self) -> tuple[list[str], str]:
        """For another machine: any command that makes the model, and what to call it there."""
        run = self.card.run
        if self.committed:
            return [], f"{model_files.BOOK}{self.folder.name}"
        return [run.command], shlex.split(run.command)[-1]  # a command ends with its --out

    @torch.no_grad()
    def load_into(self, network: nn.Module) -> None:
        """Copy each tensor that has the same name and shape. The others stay as they were built."""
        found = model_files.read_tensors(self.folder, self.card)
        wanted = model_files.stored_tensors(network)
        loaded = [n for n, t in wanted.items() if n in found and found[n].shape == t.shape]
        if not any(wanted[name].dim() > 1 for name in loaded):
            raise UserError(
                f"No weight matrix of {self.given} fits this model. Give this run that model's "
                f"sizes: it is {self.card.run.variant}, at {self.card.run.scale} scale."
            )
        for name in loaded:
            wanted[name].copy_(found[name])

        words = len(self.card.vocabulary)
        lines = [
            f"Starting from {self.given}: its {words:,} words, and {len(loaded)} of this model's "
            f"{len(wanted)} tensors."
        ]
        left = {
            "New, so starting fresh": [n for n in wanted if n not in found],
            "Of another shape, so starting fresh": [n for n in wanted if n in found],
            "Not in this model": [n for n in found if n not in wanted],
        }
        for why, names in left.items():
            if names := [name for name in names if name not in loaded]:
                lines.append(f"  {why}: {', '.join(names)}")
        tell("\n".join(lines))
