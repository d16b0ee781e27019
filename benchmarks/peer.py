"""Set Sumbook beside OpenNMT-py on gigaword-35k, on the CPU, in one run.

    python benchmarks/peer.py

The guide's page on benchmarks gives the method, and shows the file that this writes. The machine
must be otherwise idle. The first run installs the peer, in an environment of its own.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from opennmt import VERSION, Peer, install
from report import report
from throughput import WARM_UP, Timed

from sumbook.corpora.store import Split, load_split
from sumbook.errors import UserError
from sumbook.experiments.records.record import Run
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.progress import training_split
from sumbook.experiments.runs.running import run_job
from sumbook.experiments.runs.writer import Writer
from sumbook.papers import get_paper
from sumbook.scoring.summaries import rouge1
from sumbook.text.reading import read_source

ROOT = Path(__file__).parent.parent
CORPUS, CPU, ROUNDS, STEPS = "gigaword-35k", torch.device("cpu"), 3, 20

# The one architecture that both sides have to the last weight: Luong et al. (2015).
OUR_LUONG = {"embedding": 256, "vocabulary": 25_000, "batch_size": 64, "dropout": 0.0}
PLAIN = {"shared_embeddings": False, "shortlist": None, "copy_start": 0.0, "swaps": 0.0}
THEIR_LUONG = {
    "encoder_type": "rnn",
    "rnn_type": "LSTM",
    "layers": 2,
    "word_vec_size": 256,
    "hidden_size": 256,
    "global_attention": "dot",
    "src_vocab_size": 25_001,  # it has a start symbol, where we use the end symbol
    "batch_size": 64,
    "dropout": 0.0,
    "learning_rate": 0.001,
}
SEARCH = {"min_length": 7, "max_length": 30, "no_repeat": 0, "beam": 5}
BATCHES = (64, 128, 256)  # each side decodes with its fastest
THEIR_SEARCH = {"min_length": 7, "max_length": 30, "beam_size": 5, "ban_unk_token": True}

# Each side's best recipe, for the race.
THEIR_BEST = {
    "encoder_type": "brnn",
    "rnn_type": "GRU",
    "layers": 1,
    "word_vec_size": 128,
    "hidden_size": 128,
    "share_embeddings": True,
    "share_decoder_embeddings": True,
    "copy_attn": True,
    "reuse_copy_attn": True,
    "src_vocab_size": 8000,
    "dropout": 0.1,
    "batch_size": 64,
    "learning_rate": 0.004,
    "start_decay_steps": 1100,  # halves the rate each epoch from the third
    "decay_steps": 550,
    "seed": 1,
}
THEIR_BEST_SEARCH = THEIR_SEARCH | {"block_ngram_repeat": 2, "length_penalty": "avg"}
EPOCH, THEIR_EPOCHS, RACE_ROWS = 550, 5, 1000  # an epoch, in its steps
OUR_BEST: dict[str, Any] = {
    "features": False,  # tagging would take longer than training
    "vocabulary": 3000,
    "shortlist": None,
    "embedding": 96,
    "hidden": 64,
    "attention": 48,
    "dropout": 0.0,
    "swaps": 0.0,
    "batch_size": 64,
    "learning_rate": 0.008,
}
OUR_BUDGETS = [round(50_000 * 2 ** (n / 2)) for n in range(5)]


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def rouge(summaries: Sequence[str], split: Split) -> float:
    rows = zip(summaries, split.rows, strict=True)
    return 100 * float(np.mean([rouge1(text, row["targets"], "gigaword") for text, row in rows]))


def train(chapter: str, variant: str, out: Path, seed: int = 1, **overrides: object) -> Run:
    """Validates once, at the end, and leaves the test split unread."""
    overrides |= {"validate_every": overrides["examples"], "valid_rows": 64}
    settings = {"seed": seed, "device": "cpu", "test": False, "overrides": overrides}
    return run_job(Job.checked(chapter, variant, "cpu", out, **settings)).run


def examples_a_second(times: Sequence[float], batch_size: int) -> float:
    """From the time at the end of each of the peer's updates, leaving out the warm-up."""
    return STEPS * batch_size / (times[-1] - times[WARM_UP - 1])


def training(peer: Peer) -> dict[str, Any]:
    ours = Timed("chopra2016", "luong-nmt", CPU, **OUR_LUONG, **PLAIN, bucket_batches=550)
    peers = {"peer": peer, "peer_as_installed": replace(peer, keeps_memory=False)}
    found: dict[str, Any] = {side: [] for side in ("ours", *peers)}
    for seed in range(1, ROUNDS + 1):
        for side, each in peers.items():
            theirs = each.train(
                "luong", THEIR_LUONG | {"train_steps": WARM_UP + STEPS, "seed": seed}
            )
            found[side].append(examples_a_second(theirs["times"], THEIR_LUONG["batch_size"]))
        found["ours"].append(ours.timed(STEPS)["examples_a_second"])
        say(f"training, pairs a second: {found}")
    parameters = sum(p.numel() for p in ours.network.parameters())
    assert theirs["parameters"] == parameters + 3 * 256 + 1  # the start symbol's
    return found | {"parameters": parameters}


def decoding(peer: Peer, valid: Split, test: Split) -> dict[str, Any]:
    """Both sides decode with the same weights, which we train."""
    train("chopra2016", "luong-nmt", peer.folder / "ours", **OUR_LUONG, examples=17_500)
    full = Writer.load(peer.folder / "ours", "cpu").decoding(SEARCH | {"frequent_words": None})
    checkpoint = f"luong_step_{WARM_UP + STEPS}.pt"
    peer.give_weights(checkpoint, full)

    sources = {s.name: [full.read(row["source"]) for row in s.rows] for s in (valid, test)}
    sources["few"] = sources["valid"][:512]
    peer.write("few.src", [source.words for source in sources["few"]])

    def ours(writer: Writer, name: str, batch: int) -> tuple[list[str], float]:
        started = time.perf_counter()
        return writer.write(sources[name], batch), time.perf_counter() - started

    def theirs(name: str, batch: int) -> tuple[list[str], float]:
        settings = THEIR_SEARCH | {"batch_size": batch, "length_penalty": "none"}
        result = peer.translate(checkpoint, f"{name}.src", settings)
        return result["summaries"], result["seconds"]

    goal = rouge(ours(full, "valid", 128)[0], valid)
    for words in (250, 500, 1000, 2000, 4000, 8000):  # the fewest that lose little on validation
        restricted = full.decoding({"frequent_words": words})
        if rouge(ours(restricted, "valid", 128)[0], valid) > goal - 0.1:
            break

    sides = {"peer": theirs, "ours": partial(ours, full), "restricted": partial(ours, restricted)}
    batch = {side: min(BATCHES, key=lambda n: run("few", n)[1]) for side, run in sides.items()}
    rounds = [
        {side: run("test", batch[side]) for side, run in sides.items()} for _ in range(ROUNDS)
    ]
    texts = {side: rounds[0][side][0] for side in sides}
    return {
        **{side: [each[side][1] for each in rounds] for side in sides},
        "rouge1": {side: rouge(texts[side], test) for side in sides},
        "same_summaries": float(np.mean([a == b for a, b in zip(texts["ours"], texts["peer"])])),
        "frequent_words": words,
        "batch": batch,
    }


def race(peer: Peer, valid: Split) -> dict[str, Any]:
    """Seconds of training and validation ROUGE-1: for the peer after each epoch, and for us at
    each budget, from scratch, until we pass its best."""
    steps = {"train_steps": THEIR_EPOCHS * EPOCH, "save_checkpoint_steps": EPOCH}
    times, theirs = peer.train("best", THEIR_BEST | steps)["times"], []
    for step in range(EPOCH, len(times) + 1, EPOCH):
        written = peer.translate(f"best_step_{step}.pt", "valid.src", THEIR_BEST_SEARCH)
        theirs.append([times[step - 1] - times[0], rouge(written["summaries"], valid)])
        say(f"race, the peer: {theirs[-1]}")
    goal, ours, budgets = max(score for _, score in theirs), [], OUR_BUDGETS
    for seed in range(1, ROUNDS + 1):
        ours.append([])
        for examples in budgets:
            out = peer.folder / f"race-{seed}-{examples}"
            run = train("free2026", "mixture", out, seed, **OUR_BEST, examples=examples)
            writer = Writer.load(out, "cpu")
            written = writer.write([writer.read(row["source"]) for row in valid.rows])
            ours[-1].append([run.train_seconds, rouge(written, valid)])
            say(f"race, our seed {seed}, {examples} examples: {ours[-1][-1]}")
            if ours[-1][-1][1] >= goal:
                break
        budgets = OUR_BUDGETS[OUR_BUDGETS.index(examples) :] if seed == 1 else budgets
    recipes = {"peer": THEIR_BEST | THEIR_BEST_SEARCH, "ours": OUR_BEST}
    return {"peer": theirs, "ours": ours, "recipes": recipes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--peer", type=Path, default=ROOT / "_build/peer", help="its environment")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)

    recipe = get_paper("chopra2016").recipe_for("luong-nmt", "cpu", overrides=OUR_LUONG)
    pairs = training_split(CORPUS, recipe)
    valid, test = load_split(CORPUS, "valid", limit=RACE_ROWS), load_split(CORPUS, "test")
    found: dict[str, object] = {"peer": VERSION}
    with tempfile.TemporaryDirectory() as folder:
        peer = Peer(install(options.peer.absolute()), Path(folder), options.threads)
        peer.write_training(pairs)
        for split in (valid, test):
            sources = [read_source(row["source"], recipe).words for row in split.rows]
            peer.write(f"{split.name}.src", sources)
        found["training"] = training(peer)
        found["decoding"] = decoding(peer, valid, test)
        say(f"decoding: {found['decoding']}")
        found["race"] = race(peer, valid)
    report("peer", found)


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
