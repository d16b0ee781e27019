"""Estimate the time of each `gpu` and `paper` recipe on two GPUs, from counted work.

A step takes as long as the host needs to launch its kernels, or as the GPU needs for its matrix
products and its memory traffic, whichever is longer. No GPU has checked these figures.

    python benchmarks/gpu_estimates.py
"""

from typing import NamedTuple

from kernels import DOCUMENTS, HEADLINES, count_step
from report import report

from sumbook.corpora.identity import KNOWN
from sumbook.corpora.kinds import corpus_kind
from sumbook.papers import get_paper
from sumbook.training.loop import budget_of


class Rates(NamedTuple):
    """What we assume that small matrices get, which is far below the makers' peaks."""

    kernels: float  # each is a second's worth
    operations: float
    bytes: float


GPUS = {"T4": Rates(5e4, 1.2e13, 2.4e11), "H100": Rates(1e5, 1.5e14, 2.5e12)}
# What an update moves for each weight, with the clip.
OPTIMIZER_BYTES = {"adam": 52, "adadelta": 120, "rmsprop": 100, "sgd": 36}
PAPERS = ["rush2015", "chopra2016", "nallapati2016", "lopyrev2015"]
RUNS = [(chapter, scale, "gigaword") for scale in ("gpu", "paper") for chapter in PAPERS]
RUNS += [("nallapati2016", "gpu", "cnndm")]


def estimate(chapter: str, scale: str, corpus: str) -> dict[str, object]:
    paper, kind = get_paper(chapter), corpus_kind(corpus)
    recipe = paper.recipe_for(paper.headline, scale, kind)
    step = count_step(paper.build, recipe, DOCUMENTS if kind.genre == "documents" else HEADLINES)
    moved = step["bytes"] + OPTIMIZER_BYTES[recipe.optimizer] * step["parameters"]
    rows = KNOWN[corpus].splits["train"].rows
    passes = budget_of(recipe, range(rows)) / rows
    steps = passes * rows / recipe.batch_size
    minutes = {}
    for name, rates in GPUS.items():
        on_gpu = step["operations"] / rates.operations + moved / rates.bytes
        minutes[name] = round(steps * max(step["kernels"] / rates.kernels, on_gpu) / 60, 1)
    run = {"chapter": chapter, "scale": scale, "corpus": corpus, "passes": round(passes, 1)}
    print(run, step, minutes, flush=True)
    return {**run, **step, "minutes": minutes}


if __name__ == "__main__":
    assumed = {name: rates._asdict() for name, rates in GPUS.items()}
    report("gpu-estimates", {"assumed": assumed, "runs": [estimate(*run) for run in RUNS]})
