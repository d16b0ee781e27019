"""Gradients of the word tables on a CPU, where each pass over a whole table is costly."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn


class TableGradients:
    """A batch uses few of a table's rows. Only those are filled, measured and clipped. The
    optimizer still gets a whole gradient, so its update is the usual one."""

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
