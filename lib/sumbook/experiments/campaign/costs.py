"""What a run will cost, judged from the records most like it."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from statistics import median
from typing import Any, NamedTuple

import torch
from torch import nn

from sumbook.errors import UserError
from sumbook.experiments.campaign.tasks import Task
from sumbook.experiments.records.record import Record
from sumbook.papers import get_paper
from sumbook.text.vocabulary import Vocabulary


class Size(NamedTuple):
    """A corpus's training rows, and roughly the words in a source and in a summary."""

    rows: int
    source: int
    target: int


SIZES = {
    "gigaword-35k": Size(35_061, 31, 8),
    "gigaword": Size(3_803_957, 31, 8),
    "reuters21578": Size(13_410, 55, 8),
    "cnndm-25k": Size(25_000, 750, 55),
    "cnndm": Size(287_113, 750, 55),
    "imdb": Size(25_000, 230, 1),
}
START = 10  # seconds to start Python and PyTorch, which a record does not count
SENTENCE = 30  # words
LARGE_VOCABULARY = 69_000  # for a recipe that sets no limit


class Costs:
    def __init__(self, records: Iterable[Record]) -> None:
        self.timed: list[tuple[Task, float, str]] = []  # with seconds for a unit of work
        for record in records:
            with suppress(UserError):  # its variant, or one of its settings, is gone
                task, run = Task.of(record), record.run
                recipe = get_paper(run.chapter).recipe.checked(run.recipe)
                rate = run.seconds / _work(task, recipe, run.examples)
                self.timed.append((task, rate, run.provenance.hardware))
        self.hardware: set[str] = set()  # of the records behind the estimates so far

    def seconds(self, task: Task) -> float | None:
        """None if no run of its kind has been timed."""

        def likeness(other: Task) -> tuple[bool, ...]:
            fields = ("chapter", "scale", "variant", "corpus", "tested_on", "decoding")
            return tuple(getattr(task, name) == getattr(other, name) for name in fields)

        kind = _kind(task)
        peers = [(likeness(t), rate, on) for t, rate, on in self.timed if _kind(t) == kind]
        if not peers:
            return None
        best = max(peers)[0]
        self.hardware |= {on for like, _, on in peers if like == best}
        rate = median(rate for like, rate, _ in peers if like == best)
        return START + rate * _work(task, task.recipe)

    @property
    def method(self) -> str:
        if not self.hardware:
            return "No run like these has been timed, so there is no estimate."
        return (
            "Each estimate is the recorded time per example of the most similar runs, scaled by "
            "the number of examples and by the multiplications that one example takes. Those runs "
            f"were timed on {'; '.join(sorted(self.hardware))}, and other hardware will differ."
        )


def _kind(task: Task) -> tuple[object, ...]:
    unlike_others = task.is_baseline, task.is_pretrained, get_paper(task.chapter).task
    return bool(task.tested_on), bool(task.parent), *unlike_others


def _work(task: Task, recipe: Any, examples: int = 0) -> float:
    """In units that compare only between tasks of one kind."""
    size = SIZES.get(task.corpus, SIZES["gigaword-35k"])
    rows = recipe.train_rows or size.rows
    if task.is_baseline:
        return rows
    plain = task.is_pretrained or get_paper(task.chapter).task == "labels"
    each = 1 if plain else _multiplications(task.chapter, recipe, size)
    if task.parent:  # it only searches; a batch of one hypothesis a row costs more than its share
        return each * (2 + task.decoding.get("beam", getattr(recipe, "beam", 1)))
    return each * (examples or recipe.examples or recipe.epochs * rows)


@cache
def _multiplications(chapter: str, recipe: Any, size: Size) -> float:
    """For one example. Half of the weights are taken to read the source, and half to write."""
    with torch.device("meta"):
        network: Any = get_paper(chapter).build(recipe, Vocabulary([""] * 10, [1] * 10, 10))
    layers = (module for module in network.modules() if not isinstance(module, nn.Embedding))
    weights = sum(p.numel() for layer in layers for p in layer.parameters(recurse=False))
    words = recipe.shortlist or recipe.target_vocabulary or recipe.vocabulary or LARGE_VOCABULARY
    source = min(size.source, recipe.max_source_words, SENTENCE * (recipe.sentences or 100))
    softmax = words * network.output.table.embedding_dim
    return weights * (source + size.target) / 2 + softmax * size.target
