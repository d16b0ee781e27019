"""The training loop, with what keeps the processor or the GPU busy.

Nothing here reads a value back from the device, so the host can queue the next step while a GPU
is still working on this one. (With a scaled loss, any optimizer but Adam must check for overflow.)
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from sumbook.corpora.prepared import Pairs
from sumbook.corpora.texts import Texts
from sumbook.experiments.allocator import keep_freed_memory
from sumbook.experiments.fast import precision
from sumbook.experiments.fast.agreement import objection
from sumbook.experiments.fast.precision import LossScale
from sumbook.experiments.fast.summarizer import FastSummarizer
from sumbook.nn.batch import Batch, Source
from sumbook.text.vocabulary import END, PAD, UNK
from sumbook.training.loop import Trainer, training_batches

T = TypeVar("T")
LACKED = -1  # in place of the id of a word that a numbering lacks


class FastTrainer(Trainer):
    @cached_property
    def device(self) -> torch.device:
        return next(self.model.parameters()).device

    @cached_property
    def dtype(self) -> torch.dtype:
        return precision.matrix_format(self.device, self.settings.precision)

    @cached_property
    def scale(self) -> LossScale | None:
        needed = precision.needs_loss_scaling(self.device, self.dtype)
        return LossScale(self.device) if needed else None

    @cached_property
    def tables(self) -> "TableGradients | None":
        """For one process on a CPU. One small, tied table is too little to gain on."""
        model = self.model
        if self.scale or objection(Trainer):
            return None
        if self.device.type == "cpu" and isinstance(model, FastSummarizer):
            small = model.output.table is model.embedding and len(model.output) <= 30_000
            return None if small else TableGradients(model)
        return None

    def batches(self) -> Iterator[tuple[int, Any]]:
        keep_freed_memory()
        model, batches = self.model, super().batches()
        if not isinstance(model, FastSummarizer) or objection(Trainer):
            return prefetched(batches, self.device)
        if isinstance(self.train, Pairs) and not self.train.features:
            rows, seen = RowNumbers(self.train), self.state.history.examples
            batches = training_batches(rows, rows.collate, self.settings, self.seed, seen)
        swaps = getattr(self.settings, "swaps", 0)  # they change a batch as the model takes it
        if self.device.type != "cpu" and not swaps:
            batches = ((size, model.send(batch, training=True)) for size, batch in batches)
        return prefetched(batches, self.device)

    def step(self, batch: Any) -> Tensor:
        if self.tables:
            with self.tables.by_rows():
                return super().step(batch)
        with precision.tensor_float(allowed=self.dtype == torch.bfloat16):
            sums = super().step(batch)
        return sums.where(sums[0].isfinite(), 0) if self.scale else sums  # a skipped step has none

    def losses(self, batch: Any) -> tuple[Tensor, Tensor]:
        with precision.autocast(self.device, self.dtype):
            losses, counts = super().losses(batch)
        return (losses if self.dtype == torch.float32 else losses.float()), counts

    def update(self, loss: Tensor) -> None:
        if self.scale:
            self.scale.update(loss, self.model, self.optimizer, self.settings.clip)
        elif self.tables:
            self.optimizer.zero_grad()
            loss.backward()
            self.tables.finish(self.settings.clip)
            self.optimizer.step()
        else:
            super().update(loss)

    def validate(self) -> None:
        if self.scale:
            self.scale.require_progress()
        super().validate()

    def other_scores(self) -> dict[str, float]:
        return {"skipped_steps": int(self.scale.skipped)} if self.scale else {}


def prefetched(batches: Iterator[T], device: torch.device) -> Iterator[T]:
    """The same batches. For CUDA, a thread makes and sends each one while the last is in use. On a
    CPU it would take a core from the model, and Apple's GPUs crash if two threads use them."""
    if device.type != "cuda":
        yield from batches
        return
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch


class TableGradients:
    """On a CPU, each pass over a whole table of words is costly. Only the rows that a batch uses
    are filled, measured and clipped. The optimizer still gets a whole gradient."""

    def __init__(self, model: nn.Module):
        self.parameters = list(model.parameters())
        self.tables = [p for p in model.modules() if isinstance(p, nn.Embedding) and not p.sparse]
        self.whole: dict[Tensor, Tensor] = {}  # by weight, and zero but for the rows in `filled`
        self.filled: dict[Tensor, Tensor] = {}

    @contextmanager
    def by_rows(self) -> Iterator[None]:
        """For the forward pass."""
        for table in self.tables:
            table.sparse = True
        try:
            yield
        finally:
            for table in self.tables:
                table.sparse = False

    def finish(self, clip: float | None) -> None:
        """After the backward pass: clip as `clip_grad_norm_` does, and make each gradient whole."""
        found = {p: p.grad for p in self.parameters if p.grad is not None}
        by_rows = {p: grad.coalesce() for p, grad in found.items() if grad.is_sparse}
        if clip:
            values = [by_rows[p].values() if p in by_rows else grad for p, grad in found.items()]
            if (norm := nn.utils.get_total_norm(values) + 1e-6) > clip:
                for value in values:
                    value.mul_(clip / norm)
        for p, grad in by_rows.items():
            if p in self.whole:
                self.whole[p].index_fill_(0, self.filled[p], 0)
            else:
                self.whole[p] = torch.zeros_like(p)
            self.filled[p] = grad.indices()[0]
            p.grad = self.whole[p].index_copy_(0, self.filled[p], grad.values())


class RowNumbers(Sequence[int]):
    """Stands in for `Pairs` that have no features. Making each pair in Python takes longer than a
    fast GPU needs to train on it, so `collate` makes a whole batch at once, from its rows' numbers.
    """

    def __init__(self, pairs: Pairs):
        self.split, self.lengths, self.V = pairs.split, pairs.lengths, len(pairs.vocabulary)
        sources, targets, ids = self.split.sources, self.split.targets, pairs.vocabulary.ids
        self.source_ids, self.target_ids = _numbers(sources, ids), _numbers(targets, ids)
        self.as_source = _numbers(targets, {word: n for n, word in enumerate(sources.words)})

    def __len__(self) -> int:
        return len(self.split)

    def __getitem__(self, row: Any) -> Any:
        return row

    def collate(self, rows: list[int]) -> Batch:
        """The same as `collate([pairs[row] for row in rows])`."""
        places, real = _places(self.split.sources, rows)
        source = self.split.sources.tokens[places]
        words = self._with_positions(self.source_ids[source], source, source, real)
        sentence = self.split.sentence[places].astype(np.int64) * real

        places, written = _places(self.split.targets, rows)
        target = self.split.targets.tokens[places]
        target = self._with_positions(self.target_ids[target], self.as_source[target], source, real)
        target = np.pad(np.where(written, target, PAD), [(0, 0), (0, 1)], constant_values=PAD)
        target[np.arange(len(rows)), written.sum(axis=1)] = END

        ids = torch.from_numpy(np.where(real, words, PAD))
        features = ids.new_zeros(*real.shape, 0)
        whole = Source(ids, ids != PAD, torch.from_numpy(sentence), features)
        return Batch(whole, torch.from_numpy(target))

    def _with_positions(
        self, ids: np.ndarray, tokens: np.ndarray, source: np.ndarray, real: np.ndarray
    ) -> np.ndarray:
        """Name each word that the vocabulary lacks as `Vocabulary.encode` does."""
        rows, _ = lacked = (ids == LACKED).nonzero()
        same = (source[rows] == tokens[lacked][:, None]) & real[rows]
        ids[lacked] = np.where(same.any(axis=1), self.V + same.argmax(axis=1), UNK)
        return ids


def _numbers(texts: Texts, numbering: dict[str, int]) -> np.ndarray:
    return np.array([numbering.get(word, LACKED) for word in texts.words], dtype=np.int64)


def _places(texts: Texts, rows: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Where each token of these rows lies [B, longest], and which of them are not padding."""
    lengths, ends = texts.lengths[rows, None], texts.ends[rows, None]
    position = np.arange(lengths.max())
    real = position < lengths
    return (ends - lengths + position) * real, real
