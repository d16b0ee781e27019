"""Spending less on the padding of a batch's summaries."""

import torch
from torch import Tensor

from sumbook.nn.interface import Decoder, Memory, Readout


def rows_of(memory: Memory, kept: Tensor) -> Memory:
    """`memory.rows(kept)`, with a cheaper gradient, and one copy where keys and values are one."""

    def pick(x: Tensor) -> Tensor:
        return x.index_select(0, kept)

    keys = pick(memory.keys)
    values = keys if memory.values is memory.keys else pick(memory.values)
    by_sentence = (x if x is None else pick(x) for x in (memory.sentence_keys, memory.sentence))
    return Memory(keys, values, pick(memory.mask), tuple(map(pick, memory.final)), *by_sentence)


def decode_skipping_padding(
    decoder: Decoder, previous: Tensor, memory: Memory, real: Tensor
) -> Readout:
    """Run the decoder, skipping most padding. It equals a plain call wherever `real` is True.

    A few long summaries set T, so a third of the steps are padding. All rows go up to a cut, and
    only those that reach past it go on. The cut is the one that leaves the fewest steps.
    """
    (B, T), t = real.shape, torch.arange(real.shape[1], device=real.device)
    cut = int((B * t + real.sum(dim=0) * (T - t)).argmin()) or T
    first = decoder(previous[:, :cut], memory, decoder.start(memory))
    if cut == T:
        return first
    rows = real[:, cut].nonzero()[:, 0]
    state = tuple(part[rows] for part in first.state)
    rest = decoder(previous[rows, cut:], rows_of(memory, rows), state)

    def join(head: Tensor, tail: Tensor) -> Tensor:
        return torch.cat([head, tail.new_zeros(B, *tail.shape[1:]).index_copy(0, rows, tail)], 1)

    scores = None if first.scores is None else join(first.scores, rest.scores)
    return Readout(join(first.features, rest.features), scores, ())
