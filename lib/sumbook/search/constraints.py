"""Rules on what a hypothesis may write next.

`scores` [B, K, C] holds each extension's score, and `history` [B, K, t] the columns so far.
"""

import math

import torch
from torch import Tensor

from sumbook.search.settings import SearchSettings
from sumbook.search.top import top
from sumbook.text.vocabulary import END, PAD, UNK


def allowed_words(
    words: Tensor, source_columns: Tensor, settings: SearchSettings, copy_only: Tensor | None = None
) -> Tensor:
    """[B, C]: the columns that an input may use at any step. `copy_only` [V] marks the words that
    it may use only if its source has them."""
    allowed = words != PAD
    in_source = torch.zeros_like(allowed).scatter(1, source_columns, True)
    if settings.source_only:
        allowed &= in_source | (words == END)
    if copy_only is not None:  # an id past the vocabulary is a source word's
        allowed &= in_source | ~copy_only[words.clamp(max=len(copy_only) - 1)]
    return allowed & (words != UNK) if settings.no_unknown else allowed


def forbid_repeats(scores: Tensor, history: Tensor, n: int) -> None:
    """Bar each word that would complete an n-gram which the hypothesis already holds."""
    t = history.shape[-1]
    if t >= n:
        grams = history.unfold(-1, n, 1)  # [B, K, t-n+1, n]
        same_start = (grams[..., :-1] == history[..., None, t - n + 1 :]).all(dim=-1)
        scores.scatter_add_(-1, grams[..., -1], torch.where(same_start, -math.inf, 0.0))


def force_end(scores: Tensor) -> None:
    """Bar all but END, which keeps its score."""
    scores[..., :END] = scores[..., END + 1 :] = -math.inf


def recombined_top(
    scores: Tensor, history: Tensor, window: int, k: int
) -> tuple[Tensor, Tensor, Tensor]:
    """The k best extensions that differ in their last `window` words: score, parent and column.

    A decoder that sees only that window gives two such hypotheses the same future, so the worse
    one can never overtake the better.
    """
    K = scores.shape[1]
    tail = history[..., max(history.shape[-1] - window + 1, 0) :]
    alike = (tail[:, :, None] == tail[:, None]).all(dim=-1)  # [B, K, K]
    group = alike.byte().argmax(dim=-1)  # each parent's first twin
    merged = torch.full_like(scores, -math.inf)
    merged.scatter_reduce_(1, group[..., None].expand_as(scores), scores, "amax")
    total, chosen, column = top(merged, k)
    rivals = scores.gather(2, column[:, None].expand(-1, K, -1))  # [B, parent, choice]
    parent = rivals.masked_fill(group[..., None] != chosen[:, None], -math.inf).argmax(dim=1)
    return total, parent, column
