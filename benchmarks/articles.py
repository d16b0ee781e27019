"""Set the model for articles beside OpenNMT-py's pointer-generator, on one thread, in one run.

    python benchmarks/articles.py

It needs `cnndm-ptb`. The guide's page on benchmarks gives the method, and shows the figures.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from opennmt import VERSION, Peer, install
from peer import CPU, ROOT, ROUNDS, STEPS, examples_a_second, say
from report import report
from throughput import WARM_UP, Timed

from sumbook.corpora.kinds import corpus_kind
from sumbook.corpora.prepared import prepare
from sumbook.errors import UserError
from sumbook.experiments.records.outside import outside_systems
from sumbook.experiments.records.record import Record, load_records
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.running import run_job
from sumbook.papers import get_paper

CORPUS, TIMED_ROWS = "cnndm-ptb", 6400
RECIPE = get_paper("free2026").recipe_for("articles", "cpu", corpus_kind(CORPUS))
BUDGETS = (4000, 8000, 16_000, 32_000)

# See et al.'s shape at our sizes, with each choice made in favour of the peer's speed.
THEIRS = {
    "encoder_type": "brnn",
    "rnn_type": "LSTM",
    "layers": 1,
    "word_vec_size": RECIPE.embedding,
    "hidden_size": RECIPE.hidden,  # it halves this for each direction of its encoder
    "global_attention": "dot",
    "copy_attn": True,
    "reuse_copy_attn": True,
    "share_vocab": False,
    "tgt_vocab": "words",
    "src_vocab_size": RECIPE.vocabulary,
    "tgt_vocab_size": RECIPE.target_vocabulary,
    "batch_size": RECIPE.batch_size,
    "bucket_size": RECIPE.batch_size * RECIPE.bucket_batches,
    "dropout": 0.0,
    "learning_rate": 0.001,
    "train_steps": WARM_UP + STEPS,
}


def training(peer: Peer) -> dict[str, list[float]]:
    """Articles a second, in each round."""
    peer.write_training(prepare(CORPUS, RECIPE, TIMED_ROWS))
    ours = Timed("free2026", "articles", CPU, corpus=CORPUS, train_rows=TIMED_ROWS)
    found: dict[str, list[float]] = {"ours": [], "peer": []}
    for seed in range(1, ROUNDS + 1):
        times = peer.train("articles", THEIRS | {"seed": seed})["times"]
        found["peer"].append(examples_a_second(times, RECIPE.batch_size))
        found["ours"].append(ours.timed(STEPS)["examples_a_second"])
        say(f"articles a second: {found}")
    return found


def trained(variant: tuple[str, str], out: Path, **overrides: object) -> Record:
    """It scores the validation rows, and leaves the test split unread."""
    overrides |= {"valid_rows": RECIPE.valid_rows}
    settings = {"corpus": CORPUS, "device": "cpu", "test": False, "overrides": overrides}
    return run_job(Job.checked(*variant, "cpu", out, **settings))


def race(folder: Path) -> dict[str, Any]:
    """Ever larger budgets, each from scratch, until one passes See et al. The validation rows are
    easier than the test rows, so the goal is raised by what the lead gains on them."""
    theirs = outside_systems()["see2017-coverage"].score("test", "rouge1").score
    lead = next(r for r in load_records() if (r.run.kind, r.tested_on) == ("baseline", CORPUS))
    easier = trained((lead.run.chapter, lead.run.variant), folder / "lead")
    goal = theirs + easier.scores["valid"]["rouge1"].score - lead.scores["test"]["rouge1"].score
    points = []
    for examples in BUDGETS:
        budget = dict.fromkeys(["examples", "train_rows", "validate_every"], examples)
        record = trained(("free2026", "articles"), folder / str(examples), **budget)
        scores = {name: found.score for name, found in record.scores["valid"].items()}
        points.append({"examples": examples, "seconds": record.run.train_seconds, **scores})
        say(f"race to {goal:.2f}: {points[-1]}")
        if scores["rouge1"] > goal:
            break
    return {"theirs": theirs, "goal": goal, "points": points}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", type=Path, default=ROOT / "_build/peer", help="its environment")
    options = parser.parse_args()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        peer = Peer(install(options.peer.absolute()), Path(folder), threads=1)
        found = {"peer": VERSION, "training": training(peer), "race": race(Path(folder))}
    report("articles", found)


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
