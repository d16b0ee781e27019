"""Beam search over a batch of inputs.

B inputs each keep K hypotheses, and may write the words in their own C columns.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from sumbook.search.constraints import forbid_early_end, forbid_repeats, recombined_top
from sumbook.search.settings import SearchSettings
from sumbook.text.vocabulary import END

State = tuple[Tensor, ...]  # each [B·K, ...]
Step = Callable[[Tensor, State], tuple[Tensor, State]]  # last words [B, K] -> log p [B, K, C]
Bonus = Callable[[Tensor, Tensor], Tensor]  # log p, and columns so far [B, K, t] -> new scores


class Hypothesis(NamedTuple):
    words: list[int]  # without END
    score: float  # the summed score over `divisor`
    divisor: float


def beam_search(
    step: Step,
    state: State,
    words: Tensor,
    allowed: Tensor,
    settings: SearchSettings,
    n_best: int = 1,
    bonus: Bonus | None = None,
) -> list[list[Hypothesis]]:
    """Each input's best summaries, best first.

    `words` [B, C] is the id in each column, and column END holds END. `allowed` [B, C] must admit
    each id once at most, which is what keeps hypotheses distinct.
    """
    (B, C), K, device = words.shape, settings.beam, words.device
    inputs = torch.arange(B, device=device)[:, None]
    history = words.new_zeros(B, K, 0)  # the columns chosen so far
    previous = words.new_full((B, K), END)
    total = torch.full((B, K), -math.inf, device=device)  # -inf marks an empty place
    total[:, 0] = 0
    barred = torch.where(allowed, 0.0, -math.inf)[:, None]
    finished: list[list[Hypothesis]] = [[] for _ in range(B)]

    for length in range(1, settings.max_length + 1):
        log_p, state = step(previous, state)
        scores = (bonus(log_p, history) if bonus else log_p) + barred + total[..., None]
        if settings.no_repeat:
            forbid_repeats(scores, history, settings.no_repeat)
        if length <= settings.min_length:
            forbid_early_end(scores)

        if settings.recombine:
            total, parent, column = recombined_top(scores, history, settings.recombine)
        else:
            total, best = scores.flatten(1).topk(K)
            parent, column = best // C, best % C
        history = torch.cat([history[inputs, parent], column[..., None]], dim=-1)
        state = tuple(part[(inputs * K + parent).flatten()] for part in state)
        previous = words.gather(1, column)

        # A hypothesis ends at END or, keeping its last word, at the length cap.
        ends = ((column == END) | (length == settings.max_length)) & total.isfinite()
        divisor = length**settings.length_penalty
        rows = ends.nonzero()[:, 0]
        texts = words[rows[:, None], history[ends]].tolist()
        for b, text, score in zip(rows.tolist(), texts, total[ends].tolist()):
            finished[b].append(Hypothesis([w for w in text if w != END], score / divisor, divisor))
        total = total.masked_fill(ends, -math.inf)

        # Log-probabilities only fall, so this bounds what is still open. A bonus has no bound.
        hope = total.amax(dim=1) / settings.max_length**settings.length_penalty
        if bonus:
            hope = hope.masked_fill(hope.isfinite(), math.inf)
        if all(_settled(done, best, n_best) for done, best in zip(finished, hope.tolist())):
            break
    return [sorted(done, key=lambda h: -h.score)[:n_best] for done in finished]


def _settled(done: list[Hypothesis], hope: float, n_best: int) -> bool:
    return hope == -math.inf or sum(h.score >= hope for h in done) >= n_best
