"""Does the loss fall under each paper's own optimizer? Writes book/guide/paper-optimizers.json.

Each model has the paper's widths, depth, initialisation and update rule. To fit minutes on one
core it gets a small vocabulary, a few dozen updates and, for Lopyrev, a smaller batch.

    SUMBOOK_DATA=... python benchmarks/paper_optimizers.py
"""

import json

import torch

from sumbook.corpora.kinds import corpus_kind
from sumbook.corpora.prepared import Pairs, prepare
from sumbook.corpora.store import load_split
from sumbook.errors import UserError
from sumbook.experiments.records.provenance import provenance
from sumbook.experiments.runs.networks import make_network
from sumbook.experiments.runs.summarizing import pairs_of
from sumbook.experiments.runs.training import fit
from sumbook.experiments.runs.writer import Writer
from sumbook.papers import get_paper
from sumbook.paths import BOOK
from sumbook.training.loop import mean_loss, row_losses

CORPUS, VALID_ROWS, SEED = "gigaword-35k", 100, 1
REDUCED = {"vocabulary": 2000, "word2vec_epochs": 0, "patience": None}
# chapter, variant, updates, and what differs from the chapter's `paper` recipe
CHECKS = [
    ("rush2015", "abs", 100, {}),
    ("chopra2016", "ras-elman", 150, {}),
    ("chopra2016", "ras-lstm", 100, {}),
    ("nallapati2016", "words-lvt2k", 50, {}),
    ("nallapati2016", "words-lvt2k", 50, {"learning_rate": 0.001}),
    ("lopyrev2015", "simple", 40, {"batch_size": 32}),
    ("lopyrev2015", "simple", 40, {"batch_size": 32, "learning_rate": 0.01}),
]


def check(chapter: str, variant: str, updates: int, changes: dict[str, object]) -> dict:
    paper = get_paper(chapter)
    recipe = paper.recipe_for(variant, "paper", corpus_kind(CORPUS), REDUCED | changes)
    recipe = recipe.changed({"examples": updates * recipe.batch_size})
    train = prepare(CORPUS, recipe, 8000)
    vocabulary = train.vocabulary()

    torch.manual_seed(SEED)
    writer = Writer(make_network(paper.build, recipe, vocabulary), recipe, vocabulary)
    pairs = Pairs(train, vocabulary)
    held_out = pairs_of(writer, load_split(CORPUS, "valid", limit=VALID_ROWS))
    before = mean_loss(row_losses(writer.network, held_out, writer.collate, VALID_ROWS))
    try:
        history = fit(writer.network, pairs, held_out, writer.collate, recipe, SEED, label=variant)
        after = round(history.curve[-1]["valid_loss"], 3)
    except UserError:  # the loss is no longer finite
        after = None
    return {
        "chapter": chapter,
        "variant": variant,
        "optimizer": recipe.optimizer,
        "learning_rate": recipe.learning_rate,
        "in_recipe": "learning_rate" not in changes,
        "updates": updates,
        "batch_size": recipe.batch_size,
        "before": round(before, 3),
        "after": after,
    }


def main() -> None:
    record = {"version": 1, "corpus": CORPUS, "provenance": provenance("cpu").model_dump()}
    record["checks"] = [check(*arguments) for arguments in CHECKS]
    file = BOOK / "guide" / "paper-optimizers.json"
    file.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
