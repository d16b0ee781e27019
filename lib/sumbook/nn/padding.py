"""Spending less on the padding of a batch's summaries."""

import torch
from torch import Tensor

from sumbook.corpora.sending import send
from sumbook.nn.interface import Decoder, Memory, Readout


def read_real(decoder: Decoder, previous: Tensor, memory: Memory, real: Tensor) -> Readout:
    """`decoder(previous, memory, decoder.start(memory))`, where `real` [B, T] is True.

    A few long summaries set T, so a third of the steps are padding. All rows go up to a cut, and
    only those that reach past it go on. The cut is the one that leaves the fewest steps.
    """
    (B, T), t = real.shape, torch.arange(real.shape[1], device=real.device)
    cut = int((B * t + real.sum(dim=0) * (T - t)).argmin()) or T
    first = decoder(previous[:, :cut], memory, decoder.start(memory))
    if cut == T:
        return first
    rows = send(real[:, cut].nonzero()[:, 0], previous.device)
    rest = decoder(previous[rows, cut:], memory.rows(rows), tuple(s[rows] for s in first.state))

    def join(head: Tensor, tail: Tensor) -> Tensor:
        return torch.cat([head, tail.new_zeros(B, *tail.shape[1:]).index_copy(0, rows, tail)], 1)

    scores = None if first.scores is None else join(first.scores, rest.scores)
    return Readout(join(first.features, rest.features), scores, ())
