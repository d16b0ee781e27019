"""A saved model: a folder with `model.json` and `weights.safetensors`, and in `code` the source of
any `build` function of the reader's own.

Weights are stored as 16-bit floats. A run scores the stored weights, not the ones it trained, so
a record's figures are those of the file.
"""

import json
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, Literal

import safetensors.torch
import torch
from pydantic import BaseModel, ConfigDict
from torch import nn

from sumbook.choices import ARTICLES_MODEL
from sumbook.corpora.identity import KNOWN
from sumbook.errors import UserError, choose, unknown
from sumbook.experiments.records.record import RECORD, Run, sha256
from sumbook.experiments.runs.networks import make_network
from sumbook.experiments.runs.user_code import UserCode
from sumbook.experiments.runs.variants import KEPT, Variant
from sumbook.files import read_versioned, write_whole
from sumbook.papers import chapters, get_paper
from sumbook.paths import WEIGHTS
from sumbook.text.features import WordFeatures
from sumbook.text.vocabulary import Vocabulary

FORMAT: Final = 3  # 1 had no checksum; for 2, see `Card.any_script`
CARD, TENSORS, MODEL = "model.json", "weights.safetensors", "model"
BOOK = "book:"  # before a chapter's name, it can only mean the committed model


class Card(BaseModel):
    """model.json."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1, 2, 3]
    checksum: str | None = None  # of the other fields
    run: Run  # the training run: its whole recipe, and the hash of the weights
    vocabulary: Vocabulary
    features: WordFeatures | None = None

    @property
    def is_finished(self) -> bool:
        """False for the best model so far, which a run saves while it trains."""
        run = self.run
        held_out = run.data["valid"].rows if get_paper(run.chapter).task == "labels" else 0
        least = run.recipe.get("examples") or run.budget - run.recipe["epochs"] * held_out
        return run.stopped_early or run.examples >= least

    def require_finished(self, model: str | Path) -> None:
        """For a use whose record has a command that would train this model to the end."""
        if not self.is_finished:
            raise UserError(
                f"{model} is unfinished: it has seen {self.run.examples:,} of its "
                f"{self.run.budget:,} examples. Give the command that began it again, to finish it."
            )

    @property
    def any_script(self) -> bool:
        """Before format 3, models were trained without the tokenizers' `any_script`. One that
        learnt words in another script than Latin must go on reading them as it did then."""
        characters = set("".join(self.vocabulary.words))
        foreign = (c for c in characters if c >= "\u0300" and unicodedata.category(c)[0] in "LM")
        return self.format >= 3 or not any(foreign)

    @property
    def borrowed_vocabulary(self) -> bool:
        """Whether it took another model's words to a user's corpus, whatever its language."""
        return "started_from" in self.run.notes and self.run.corpus not in KNOWN


@dataclass(frozen=True)
class LoadedModel:
    network: nn.Module
    recipe: Any
    card: Card
    variant: Variant


def stored_tensors(network: nn.Module) -> dict[str, torch.Tensor]:
    """Each tensor once, however many parts share it."""
    kept = network.state_dict()
    tensors = [*network.named_parameters(), *network.named_buffers()]
    return {name: tensor for name, tensor in tensors if name in kept}


def save(
    folder: Path,
    network: nn.Module,
    run: Run,
    vocabulary: Vocabulary,
    features: WordFeatures | None = None,
    code: UserCode | None = None,
) -> None:
    if code:
        code.save(folder / KEPT)
    tensors = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).detach().cpu().contiguous()
        for name, tensor in stored_tensors(network).items()
    }
    weights = safetensors.torch.save(tensors)
    run = run.model_copy(update={"weights": sha256(weights)})
    card = Card(format=FORMAT, run=run, vocabulary=vocabulary, features=features)
    card = card.model_copy(update={"checksum": checksum(json.loads(card.model_dump_json()))})
    write_whole(folder, {TENSORS: weights, CARD: card.model_dump_json().encode()})


def checksum(fields: dict[str, Any]) -> str:
    """Of a card's values, so that its layout and its line ends do not matter."""
    return sha256(json.dumps(fields | {"checksum": None}, sort_keys=True).encode())


def names() -> list[str]:
    """The names that mean a committed model."""
    return [*chapters(), ARTICLES_MODEL]


def chosen(model: str | Path) -> str | Path:
    """What a user means by `model`: one of `names`, or else a path."""
    if not isinstance(model, str):
        return model
    if model.startswith(BOOK) and not Path(model).exists():
        return choose("model", model.removeprefix(BOOK), names())
    held = (CARD, RECORD, f"{MODEL}/{CARD}", f"*/{MODEL}/{CARD}")  # a model, a run, or several
    if model not in names() or not any(any(Path(model).glob(file)) for file in held):
        return model
    if not (WEIGHTS / model / CARD).is_file() or Path(model).samefile(WEIGHTS / model):
        return Path(model)
    raise UserError(
        f"{model} names both the book's model and a folder here, {Path(model).resolve()}. Write "
        f"./{model} for the folder, or {BOOK}{model} for the book's model."
    )


def locate(model: str | Path) -> Path:
    """The folder of a chapter's committed model, of a run's model, or of a model itself."""
    named = [WEIGHTS / model] if model in names() else []
    for folder in [*named, Path(model) / MODEL, Path(model)]:
        if (folder / CARD).is_file():
            return folder
    if model in chapters() and not Path(model).exists():
        raise UserError(
            f"{model} has no committed model. Train one with `sumbook train {model}`, and name "
            "that run's folder."
        )
    if not Path(model).exists():
        shipped = [name for name in names() if (WEIGHTS / name / CARD).is_file()]
        raise UserError(f"{unknown('model', str(model), shipped)} A run's folder also serves.")
    inside = ", ".join(str(card.parent.parent) for card in sorted(Path(model).glob(f"*/*/{CARD}")))
    raise UserError(f"{model} holds no saved model." + (f" These do: {inside}" if inside else ""))


def read_card(folder: Path) -> Card:
    card = read_versioned(folder / CARD, Card, "a Sumbook model")
    fields = json.loads((folder / CARD).read_text("utf-8-sig"))
    if (card.format > 1 or card.checksum) and card.checksum != checksum(fields):
        raise UserError(
            f"{folder / CARD} was edited: it no longer matches its checksum. To decode with other "
            "settings, use --set."
        )
    return card


def read_tensors(folder: Path, card: Card) -> dict[str, torch.Tensor]:
    if not (folder / TENSORS).is_file():
        raise UserError(f"{folder / TENSORS} is missing.")
    weights = (folder / TENSORS).read_bytes()
    if sha256(weights) != card.run.weights:
        raise UserError(f"{folder / TENSORS} is damaged: it is not the file that {CARD} names.")
    return safetensors.torch.load(weights)


def load(model: str | Path, device: torch.device) -> LoadedModel:
    folder = locate(model)
    card = read_card(folder)
    found = read_tensors(folder, card)
    variant = Variant.of(card.run, folder)
    if new := ", ".join(sorted(card.run.recipe.keys() - variant.recipe_class.model_fields.keys())):
        if variant.code:
            raise UserError(f"{folder / CARD} has settings that {variant.name} now lacks: {new}.")
        raise UserError(f"{folder / CARD} has settings this release lacks: {new}. Upgrade sumbook.")
    recipe = variant.recipe_class.checked(card.run.recipe)
    with torch.random.fork_rng(devices=[]):  # loading leaves the caller's random numbers alone
        network = make_network(variant.build, recipe, card.vocabulary)
    wanted = stored_tensors(network)
    if {n: t.shape for n, t in found.items()} != {n: t.shape for n, t in wanted.items()}:
        if variant.code:
            raise UserError(f"{variant.name} no longer builds the model that is saved in {folder}.")
        raise UserError(f"{folder / CARD} was edited: its sizes are not those of {TENSORS}.")
    for name, tensor in wanted.items():
        tensor.data.copy_(found[name])
    return LoadedModel(network.to(device).eval(), recipe, card, variant)
