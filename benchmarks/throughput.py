"""How fast our models train: pairs a second, the wait for data, and the use of the processor.

From a few timed steps, it also gives the minutes that a whole run would take on this device.

python benchmarks/throughput.py [--device cuda] [--scale gpu] [--corpus highlights] [--compile]
"""

import argparse
import gc
import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from report import report
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from sumbook.corpora import reviews
from sumbook.corpora.kinds import corpus_kind
from sumbook.corpora.prepared import Pairs
from sumbook.corpora.store import load_split
from sumbook.experiments.fast import precision
from sumbook.experiments.fast.trainer import FastTrainer
from sumbook.experiments.replication import get_replication
from sumbook.experiments.runs.devices import pick_device
from sumbook.experiments.runs.networks import make_network
from sumbook.experiments.runs.pace import now
from sumbook.experiments.runs.progress import training_split
from sumbook.nn.batch import collate as collate_pairs
from sumbook.papers import chapters
from sumbook.text.vocabulary import Vocabulary

WARM_UP = 5  # steps that are not timed


class Timed:
    """A variant, with the real loop's batches and step."""

    def __init__(
        self,
        chapter: str,
        variant: str,
        device: torch.device,
        scale: str = "cpu",
        corpus: str | None = None,
        **overrides: object,
    ):
        paper = get_replication(chapter)
        corpus = corpus or paper.default_corpus(scale)
        self.recipe = r = paper.recipe_for(variant, scale, corpus_kind(corpus), overrides)
        collate: Callable[[list[Any]], Any] = collate_pairs
        if paper.task == "labels":
            examples = reviews.read_reviews(load_split(corpus, "train", "labels"))
            vocabulary = Vocabulary.build((e.words for e in examples), min_count=r.min_count)
            examples = [review.encoded(vocabulary) for review in examples]
            collate = partial(reviews.collate, vocabulary=vocabulary)
        else:
            split = training_split(corpus, r)
            vocabulary = split.vocabulary()
            examples = Pairs(split, vocabulary, split.features(vocabulary), r.sort_by_summary)
        torch.manual_seed(1)
        self.network: nn.Module = make_network(paper.build, r, vocabulary).to(device).train()
        trainer = FastTrainer(self.network, examples, [], collate, r, seed=1)
        self.device, self.batches, self.step = device, trainer.batches(), trainer.step
        self.budget = trainer.budget

    def timed(self, steps: int) -> dict[str, float]:
        for _ in range(WARM_UP):
            self.step(next(self.batches)[1])
        started, waited, seen = now(self.device), 0.0, 0
        for _ in range(steps):
            asked = time.perf_counter()
            size, batch = next(self.batches)
            waited, seen = waited + time.perf_counter() - asked, seen + size
            self.step(batch)
        seconds = now(self.device) - started
        return {
            "examples_a_second": seen / seconds,
            "waiting": waited / seconds,
            "minutes_for_a_run": self.budget * seconds / seen / 60,
        }

    def operations_an_example(self, steps: int) -> float:
        """Multiplications and additions in matrix products and convolutions. The counter cannot
        see inside the fused recurrent kernels, so they are turned off, and knows no `addmm_`."""
        products = torch.ops.aten.addmm_, torch.ops.aten.baddbmm_
        in_place = dict.fromkeys(products, lambda _, a, b, **__: 2 * a.numel() * b[-1])
        seen = 0
        with (
            torch.backends.mkldnn.flags(enabled=False, allow_tf32=None),
            torch.backends.cudnn.flags(enabled=False),
            FlopCounterMode(display=False, custom_mapping=in_place) as counter,
        ):
            for _ in range(steps):
                size, batch = next(self.batches)
                self.step(batch)
                seen += size
        return counter.get_total_flops() / seen


def matrix_rate(device: torch.device) -> float:
    """The most operations a second in ten products of large square matrices."""
    n = 1024 if device.type == "cpu" else 8192
    a, seconds = torch.randn(n, n, device=device), []
    with precision.autocast(device, precision.matrix_format(device, "auto")):
        for _ in range(10):
            started = now(device)
            a @ a
            seconds.append(now(device) - started)
    return 2 * n**3 / min(seconds)


def headline_models(
    device: torch.device, scale: str, corpus: str | None, compiled: bool
) -> dict[str, Any]:
    """With a corpus, only the summarizers. The free model has no paper to time."""
    rate, models = matrix_rate(device), {}
    for paper in map(get_replication, chapters()):
        if (corpus and paper.task != "summaries") or (scale == "paper" and not paper.claims):
            continue
        trainer = Timed(paper.chapter, paper.headline, device, scale, corpus)
        operations = trainer.operations_an_example(8)
        if device.type == "cuda":
            gc.collect()  # the last model
            torch.cuda.reset_peak_memory_stats(device)
        if compiled:
            trainer.network.compile(dynamic=True)
            trainer.timed(20)  # meets most shapes
        found = trainer.timed(40 if device.type == "cpu" else 100)
        if device.type == "cuda":
            found["peak_bytes"] = torch.cuda.max_memory_allocated(device)
        share = operations * found["examples_a_second"] / rate
        models[f"{paper.chapter} {paper.headline}"] = found | {"share_of_matrix_rate": share}
        print(f"{paper.chapter}: {json.dumps(found)}", flush=True)
    return {"matrix_rate": rate, "models": models}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="auto")
    parser.add_argument("--scale", default="cpu", choices=["cpu", "gpu", "paper"])
    parser.add_argument("--corpus", help="by default the scale's own")
    parser.add_argument("--compile", action="store_true", help="try torch.compile")
    parser.add_argument("--out", type=Path, help="a folder for the figures, as JSON")
    options = parser.parse_args()
    device = pick_device(options.device)
    found = headline_models(device, options.scale, options.corpus, options.compile)
    print(json.dumps(found, indent=1))
    if options.out:
        found["corpus"] = options.corpus
        report(f"throughput-{options.scale}", found, str(device), options.out)
    elif (device.type, options.scale) == ("cpu", "cpu") and not (options.corpus or options.compile):
        report("throughput", found)
