"""Do the `paper` and `gpu` recipes learn? Train a narrow copy of each on `highlights`.

A copy keeps its recipe's depth, initialisation, optimizer and batch. It has fewer units, a smaller
vocabulary and a fraction of one pass. Its validation loss stands beside that of word frequencies.

    python benchmarks/narrow_runs.py paper
    python benchmarks/narrow_runs.py gpu
"""

import argparse
from functools import cache

import numpy as np
import torch
from report import report

from sumbook.corpora.kinds import corpus_kind
from sumbook.corpora.prepared import Pairs, prepare
from sumbook.corpora.store import load_split
from sumbook.errors import UserError
from sumbook.experiments.runs.networks import make_network
from sumbook.experiments.runs.summarizing import pairs_of
from sumbook.experiments.runs.training import fit
from sumbook.experiments.runs.word_vectors import start_from_word2vec
from sumbook.experiments.runs.writer import Writer
from sumbook.nn.batch import Pair
from sumbook.papers import get_paper
from sumbook.text.vocabulary import UNK

CORPUS, VALID_ROWS, SEED = "highlights", 500, 1
WORDS, SHORTLIST, NARROWER = 4000, 1000, 4
WIDTHS = {"embedding", "hidden", "attention", "attention_units"}
# For each model: its examples, and the rates to try beside its recipe's.
PAPER = {
    ("rush2015", "abs"): (60_000, []),
    ("chopra2016", "ras-elman"): (40_000, []),
    ("chopra2016", "ras-lstm"): (40_000, []),
    ("nallapati2016", "words-lvt2k"): (20_000, [0.001]),  # which the paper prints
    ("lopyrev2015", "simple"): (100_000, [0.01]),  # likewise
}
GPU = {
    ("rush2015", "abs"): (50_000, [0.004, 0.008, 0.016]),
    ("chopra2016", "ras-elman"): (50_000, [0.002, 0.004, 0.008]),
    ("nallapati2016", "words-lvt2k"): (50_000, [0.004, 0.008, 0.016]),
    ("lopyrev2015", "simple"): (50_000, [0.002, 0.004, 0.008]),
}


def narrow_recipe(chapter: str, variant: str, scale: str, examples: int):
    recipe = get_paper(chapter).recipe_for(variant, scale, corpus_kind(CORPUS))
    changes = {name: value // NARROWER for name, value in recipe if name in WIDTHS}
    changes |= {"vocabulary": WORDS, "target_vocabulary": None, "bleu_rows": 0}
    changes |= {"shortlist": recipe.shortlist and SHORTLIST, "precision": "float32"}
    changes |= {"word2vec_epochs": min(recipe.word2vec_epochs, 1)}
    return recipe.changed(changes | {"examples": examples, "train_rows": 100_000})


def unigram_loss(train: Pairs, held_out: list[Pair], words: int) -> float:
    def ids(pairs) -> np.ndarray:
        found = np.concatenate([pair.target for pair in pairs])
        return np.where(found < words, found, UNK)

    counts = np.bincount(ids(train), minlength=words) + 1
    return float(-np.log(counts / counts.sum())[ids(held_out)].mean())


def runs(chapter: str, variant: str, scale: str, examples: int, rates: list[float]) -> dict:
    recipe = narrow_recipe(chapter, variant, scale, examples)
    train = prepare(CORPUS, recipe, recipe.train_rows)
    vocabulary = train.vocabulary()
    pairs, valid = Pairs(train, vocabulary), load_split(CORPUS, "valid", limit=VALID_ROWS)

    @cache
    def untrained(rate: float) -> Writer:
        torch.manual_seed(SEED)
        network = make_network(get_paper(chapter).build, recipe, vocabulary)
        if recipe.word2vec_epochs:
            start_from_word2vec(network, train, vocabulary, recipe, SEED)
        return Writer(network, recipe.changed({"learning_rate": rate}), vocabulary)

    rates = [recipe.learning_rate, *rates] if scale == "paper" else rates
    held_out, losses = pairs_of(untrained(rates[0]), valid), {}
    unigram = round(unigram_loss(pairs, held_out, vocabulary.target_size), 3)
    for rate in rates:
        writer = untrained(rate)
        try:
            history = fit(writer.network, pairs, held_out, writer.collate, writer.recipe, SEED)
            losses[rate] = round(history.curve[-1]["valid_loss"], 3)
        except UserError:  # the loss is no longer finite
            losses[rate] = None
        print(f"{variant} at {rate}: {losses[rate]}, against {unigram}", flush=True)
    return {
        "chapter": chapter,
        "variant": variant,
        "optimizer": recipe.optimizer,
        "rate": recipe.learning_rate,
        "examples": examples,
        "unigram": unigram,
        "losses": losses,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("scale", choices=["paper", "gpu"])
    scale = parser.parse_args().scale
    plan = PAPER if scale == "paper" else GPU
    models = [runs(*model, scale, *settings) for model, settings in plan.items()]
    report(f"narrow-{scale}", {"narrower": NARROWER, "words": WORDS, "models": models})


if __name__ == "__main__":
    main()
