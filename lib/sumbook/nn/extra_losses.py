"""Losses that add to the likelihood's gradient: label smoothing, and a reader's own."""

import inspect
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sumbook.nn.base_summarizer import BaseSummarizer
from sumbook.nn.batch import Batch
from sumbook.nn.interface import Memory, Readout
from sumbook.text.vocabulary import PAD, UNK


class Prediction(NamedTuple):
    """What the main loss was taken from. Its softmax covers C words: the shortlist, or all V."""

    logits: Tensor  # [B, T, C]
    words: Tensor  # [C]: the id in each column
    gold: Tensor  # [B, T]: the true word's column, or UNK's where only a pointer can write it
    log_p: Tensor  # [B, T]: of the true word, with any pointer's share


def also_minimising(loss: Tensor, log_p: Tensor, target: Tensor) -> Tensor:
    """Give log p [B, T] the gradient of log p - loss. Its value is unchanged, so every loss and
    perplexity that is reported stays the likelihood's."""
    return log_p - (loss - loss.detach()).masked_fill(target == PAD, 0)


def takes_prediction(loss: Callable[..., Tensor] | None) -> bool:
    """Whether an extra loss needs a fourth argument."""
    if loss is None:
        return False
    given = inspect.signature(loss.forward if isinstance(loss, nn.Module) else loss).parameters
    return sum(p.default is p.empty and p.kind < p.VAR_POSITIONAL for p in given.values()) == 4


class ExtraLosses(BaseSummarizer):
    label_smoothing: float
    # From the readout, the memory, the target and, if it asks, the `Prediction`, to a loss [B, T]
    extra_loss: Callable[..., Tensor] | None
    extra_loss_has_own_logits = False  # then its target may name only the V words

    def needs_logits(self) -> bool:
        return self.training and bool(self.label_smoothing or takes_prediction(self.extra_loss))

    def predict(self, batch: Batch, memory: Memory, out: Readout) -> Tensor:
        target = self.writable(batch)
        if not self.needs_logits():
            return self.with_extra_loss(super().predict(batch, memory, out), out, memory, target)

        calls = []  # of the output layer: its arguments, and the logits that it gave
        with self.output.register_forward_hook(lambda _, *call: calls.append(call)):
            log_p = super().predict(batch, memory, out)
        (_, *listed), logits = calls[-1]
        words = listed[0] if listed else torch.arange(len(self.output), device=target.device)
        gold = torch.searchsorted(words, target.where(target < len(self.output), UNK))
        prediction = Prediction(logits, words, gold, log_p)

        if self.label_smoothing:  # (1 - ε) of the loss is the true word's, and ε every word's alike
            uniform = logits.mean(dim=-1) - logits.logsumexp(dim=-1)  # the mean of log p
            log_p = also_minimising(self.label_smoothing * (log_p - uniform), log_p, target)
        more = [prediction] if takes_prediction(self.extra_loss) else []
        return self.with_extra_loss(log_p, out, memory, target, *more)

    def with_extra_loss(
        self, log_p: Tensor, out: Readout, memory: Memory, target: Tensor, *more: Prediction
    ) -> Tensor:
        if self.extra_loss is None or not self.training:
            return log_p
        if self.extra_loss_has_own_logits:
            target = target.where(target < len(self.output), UNK)
        loss = self.extra_loss(out, memory, target, *more)
        if loss.shape != log_p.shape:
            raise ValueError(f"extra_loss must give a loss for each word, [B, T]: not {loss.shape}")
        return also_minimising(loss, log_p, target)
