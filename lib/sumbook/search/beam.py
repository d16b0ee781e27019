"""Beam search over a batch of inputs.

B inputs each keep K hypotheses, and may write the words in their own C columns. K starts at 1 and
grows to the beam's width. B shrinks, as inputs are settled.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from sumbook.search.constraints import forbid_early_end, forbid_repeats, force_end, recombined_top
from sumbook.search.settings import SearchSettings
from sumbook.search.top import top
from sumbook.text.vocabulary import END

State = tuple[Tensor, ...]  # each [B·K, ...]
# Both are told which of the batch's inputs are still open, and return a tensor of their own.
Step = Callable[[Tensor, State, Tensor], tuple[Tensor, State]]  # last words [B, K] -> [B, K, C]
Bonus = Callable[[Tensor, Tensor, Tensor], Tensor]  # log p, and columns so far -> new scores


class Hypothesis(NamedTuple):
    words: list[int]  # without END
    score: float  # the summed score over `divisor`
    divisor: float


class Watched(NamedTuple):
    """One step of the search, for a figure."""

    words: Tensor  # [B, C]: the id in each column
    history: Tensor  # [B, K, t]: each hypothesis's columns before this step
    scores: Tensor  # [B, K, C]: each extension's total, -inf if it is barred
    total: Tensor  # [B, K']: the extensions that were kept, best first; -inf is an empty place
    parent: Tensor  # [B, K']
    column: Tensor  # [B, K']


def beam_search(
    step: Step,
    state: State,
    words: Tensor,
    allowed: Tensor,
    settings: SearchSettings,
    n_best: int = 1,
    bonus: Bonus | None = None,
    watch: Callable[[Watched], None] | None = None,
) -> list[list[Hypothesis]]:
    """Each input's best summaries, best first. `state` has one row for each input.

    `words` [B, C] is the id in each column, and column END holds END. `allowed` [B, C] must admit
    each id once at most, which is what keeps hypotheses distinct.
    """
    inputs = torch.arange(len(words), device=words.device)
    history = words.new_zeros(len(words), 1, 0)  # the columns chosen so far
    previous = words.new_full((len(words), 1), END)
    total = torch.zeros(len(words), 1, device=words.device)  # -inf marks an empty place
    some = (~allowed).any(dim=0).nonzero()[:, 0]  # the few columns that any input may not use
    barred = torch.where(allowed[:, None, some], 0.0, -math.inf)
    finished: list[list[Hypothesis]] = [[] for _ in words]
    last = settings.max_length + 1 if settings.score_end else settings.max_length

    for length in range(1, last + 1):
        log_p, state = step(previous, state, inputs)
        scores = bonus(log_p, history, inputs) if bonus else log_p
        scores[..., some] += barred
        if settings.no_repeat:
            forbid_repeats(scores, history, settings.no_repeat)
        if length <= settings.min_length:
            forbid_early_end(scores)
        if length > settings.max_length:
            force_end(scores)
        scores += total[..., None]

        if settings.recombine:
            total, parent, column = recombined_top(
                scores, history, settings.recombine, settings.beam
            )
        else:
            total, parent, column = top(scores, settings.beam)
        if watch:
            watch(Watched(words, history, scores, total, parent, column))
        row = torch.arange(len(inputs), device=words.device)[:, None]
        history = torch.cat([history[row, parent], column[..., None]], dim=-1)
        origin = row * scores.shape[1] + parent  # each new hypothesis's row of the state
        previous = words.gather(1, column)

        # A hypothesis ends at END or, keeping its last word, at the last step.
        ends = ((column == END) | (length == last)) & total.isfinite()
        divisor = length**settings.length_penalty
        rows = ends.nonzero()[:, 0]
        texts = words[rows[:, None], history[ends]].tolist()
        for b, text, score in zip(inputs[rows].tolist(), texts, total[ends].tolist()):
            finished[b].append(Hypothesis([w for w in text if w != END], score / divisor, divisor))
        total = total.masked_fill(ends, -math.inf)

        # Log-probabilities only fall, so this bounds what is still open. A bonus has no bound.
        hope = total.amax(dim=1) / last**settings.length_penalty
        if bonus:
            hope = hope.masked_fill(hope.isfinite(), math.inf)
        still = [_open(finished[b], h, n_best) for b, h in zip(inputs.tolist(), hope.tolist())]
        if not any(still):
            break
        if not all(still):  # drop the inputs that are settled
            parts = inputs, words, barred, history, previous, total, origin
            kept = torch.tensor(still, device=words.device)
            inputs, words, barred, history, previous, total, origin = (x[kept] for x in parts)
        state = tuple(part.index_select(0, origin.flatten()) for part in state)
    return [sorted(done, key=lambda h: -h.score)[:n_best] for done in finished]


def _open(done: list[Hypothesis], hope: float, n_best: int) -> bool:
    return hope > -math.inf and sum(h.score >= hope for h in done) < n_best
