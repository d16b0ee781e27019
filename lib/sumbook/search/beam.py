"""Beam search over a batch of inputs.

B inputs each keep K hypotheses, and may write the words in their own C columns. K starts at 1 and
grows to the beam's width. B shrinks, as inputs are settled.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from sumbook.search.constraints import forbid_repeats, force_end, recombined_top
from sumbook.search.settings import SearchSettings
from sumbook.search.top import top
from sumbook.text.vocabulary import END

State = tuple[Tensor, ...]  # each [B·K, ...]
# Both take the indices of the unfinished inputs last. They must return a new tensor of scores
# [B, K, C], which the search edits in place.
Step = Callable[[Tensor, State, Tensor], tuple[Tensor, State]]  # from the last words [B, K]
Bonus = Callable[[Tensor, Tensor, Tensor], Tensor]  # from log p, and the columns so far


def together(bonuses: list[Bonus]) -> Bonus | None:
    """One bonus that adds them all."""

    def each_in_turn(scores: Tensor, history: Tensor, inputs: Tensor) -> Tensor:
        for bonus in bonuses:
            scores = bonus(scores, history, inputs)
        return scores

    return each_in_turn if bonuses else None


class Hypothesis(NamedTuple):
    words: list[int]  # without END
    score: float  # the summed score over `divisor`
    divisor: float


class Beams(NamedTuple):
    """The hypotheses of the inputs that are still open."""

    inputs: Tensor  # [B]: their places in the batch
    history: Tensor  # [B, K, t]: the columns chosen so far
    total: Tensor  # [B, K]: the summed scores; -inf marks an empty place
    state_rows: Tensor  # [B, K]: the row of the last step's state that each continues

    def extend(self, total: Tensor, parent: Tensor, column: Tensor) -> "Beams":
        B, K = self.total.shape
        row = torch.arange(B, device=total.device)[:, None]
        history = torch.cat([self.history[row, parent], column[..., None]], dim=-1)
        return Beams(self.inputs, history, total, row * K + parent)

    def keep(self, rows: list[bool]) -> "Beams":
        kept = torch.tensor(rows, device=self.total.device)
        return self if all(rows) else Beams(*(part[kept] for part in self))


class Watched(NamedTuple):
    """One step of the search, for a figure."""

    words: Tensor  # [B, C]: the id in each column
    history: Tensor  # [B, K, t]: each hypothesis's columns before this step
    scores: Tensor  # [B, K, C]: each extension's total, -inf if it is barred
    total: Tensor  # [B, K']: the extensions that were kept, best first; -inf is an empty place
    parent: Tensor  # [B, K']
    column: Tensor  # [B, K']


@dataclass
class BeamSearch:
    words: Tensor  # [B, C]: the id in each column; column END holds END
    allowed: Tensor  # [B, C]: it admits each id once at most, which keeps hypotheses distinct
    settings: SearchSettings
    n_best: int = 1
    bonus: Bonus | None = None
    watch: Callable[[Watched], None] | None = None
    source: Tensor | None = None  # [B, S]: each input's ids, for a subclass

    def run(self, step: Step, state: State) -> list[list[Hypothesis]]:
        """Each input's best summaries, best first. `state` has one row for each input."""
        B, device = len(self.words), self.words.device
        inputs, total = torch.arange(B, device=device), torch.zeros(B, 1, device=device)
        beams = Beams(inputs, self.words.new_zeros(B, 1, 0), total, inputs[:, None])
        previous = self.words.new_full((B, 1), END)
        finished: list[list[Hypothesis]] = [[] for _ in range(B)]

        for length in range(1, self.last_step + 1):
            log_p, state = step(previous, state, beams.inputs)  # [B, K, C]
            scores = self.constrain(log_p, beams, length)
            scores += beams.total[..., None]
            beams = beams.extend(*self.best_extensions(scores, beams))
            beams = self.retire(beams, finished, length)
            if not len(beams.inputs):
                break
            previous = self.words[beams.inputs[:, None], beams.history[..., -1]]
            state = tuple(part.index_select(0, beams.state_rows.flatten()) for part in state)
        return [sorted(done, key=lambda h: -h.score)[: self.n_best] for done in finished]

    @property
    def last_step(self) -> int:
        return self.settings.max_length + 1 if self.settings.score_end else self.settings.max_length

    def constrain(self, log_p: Tensor, beams: Beams, length: int) -> Tensor:
        """The score of each next word: -inf where a rule forbids it."""
        scores = self.bonus(log_p, beams.history, beams.inputs) if self.bonus else log_p
        self.forbid_words(scores, beams.inputs)
        if self.settings.no_repeat:
            forbid_repeats(scores, beams.history, self.settings.no_repeat)
        if length <= self.settings.min_length:
            self.forbid_end(scores)
        if length > self.settings.max_length:
            force_end(scores)
        return scores

    def forbid_words(self, scores: Tensor, inputs: Tensor) -> None:
        scores.masked_fill_(~self.allowed[inputs, None], -math.inf)

    def forbid_end(self, scores: Tensor) -> None:
        """Bar END, unless the other rules leave a hypothesis nothing else to write."""
        end = scores[..., END].clone()
        scores[..., END] = -math.inf
        scores[..., END] = end.masked_fill(scores.amax(dim=-1).isfinite(), -math.inf)

    def best_extensions(self, scores: Tensor, beams: Beams) -> tuple[Tensor, Tensor, Tensor]:
        """The total, parent and column of each input's K best."""
        K, window = self.settings.beam, self.settings.recombine
        best = recombined_top(scores, beams.history, window, K) if window else top(scores, K)
        if self.watch:
            self.watch(Watched(self.words[beams.inputs], beams.history, scores, *best))
        return best

    def retire(self, beams: Beams, finished: list[list[Hypothesis]], length: int) -> Beams:
        """Move the hypotheses that have ended to `finished`, and drop the settled inputs. A
        hypothesis ends at END or, keeping its last word, at the last step."""
        ended = (beams.history[..., -1] == END) | (length == self.last_step)
        ended &= beams.total.isfinite()
        inputs = beams.inputs[ended.nonzero()[:, 0]]
        texts = self.words[inputs[:, None], beams.history[ended]].tolist()
        divisor = length**self.settings.length_penalty
        for b, text, total in zip(inputs.tolist(), texts, beams.total[ended].tolist()):
            finished[b].append(Hypothesis([w for w in text if w != END], total / divisor, divisor))
        beams = beams._replace(total=beams.total.masked_fill(ended, -math.inf))

        # Log-probabilities only fall, so this bounds what is still open. A bonus has no bound.
        best_possible = beams.total.amax(dim=1) / self.last_step**self.settings.length_penalty
        if self.bonus:
            best_possible = best_possible.masked_fill(best_possible.isfinite(), math.inf)
        still_open = [
            bound > -math.inf and sum(h.score >= bound for h in finished[b]) < self.n_best
            for b, bound in zip(beams.inputs.tolist(), best_possible.tolist())
        ]
        return beams.keep(still_open)
