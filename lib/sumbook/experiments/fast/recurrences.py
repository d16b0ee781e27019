"""The recurrent parts' loops over time, for training.

All that does not depend on the state is computed before the loop, and the gradients of weights,
keys and values after it. The loop is in the weights' own precision, so no step converts anything.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sumbook.experiments.fast.attention import (
    FastAdditiveScore,
    FastAttend,
    FastDotScore,
    FastHierarchicalScore,
)
from sumbook.experiments.fast.by_hand import GRUs, StepProducts, additive_scores
from sumbook.experiments.fast.precision import without_autocast
from sumbook.nn.attention import temporal
from sumbook.nn.attentive_decoders import GRUDecoder, RASDecoder
from sumbook.nn.cells import ElmanCell, LinearOutputLSTMCell
from sumbook.nn.interface import Memory, Readout, State
from sumbook.nn.recurrent_encoders import BiGRU


class FastRASDecoder(RASDecoder):
    def forward(self, previous: Tensor, memory: Memory, state: State) -> Readout:
        usual = FastDotScore, FastAttend, ElmanCell, LinearOutputLSTMCell
        if not (self.training and are_among(usual, self.score, self.attend, self.cell)):
            return super().forward(previous, memory, state)
        y, W, P = self.embedding(previous.T), self.cell.W, self.score.P  # y is [T, B, D]
        T, _, D = y.shape
        gates = StepProducts(W.weight[:, D:].T, F.linear(y, W.weight[:, :D], W.bias))
        score = StepProducts(memory.keys.to(y.dtype).mT, padding(memory, y).expand(T, -1, -1, -1))
        attend = weighted_means(memory, y)

        steps = []
        with without_autocast(y):
            for _ in range(T):
                scores = score(P(state[0])[:, None])
                c = attend(scores.softmax(dim=-1)).squeeze(1)
                state = self.cell.update(gates(torch.cat([state[0], c], dim=-1)), state)
                steps.append((state[0], c, scores.squeeze(1)))
        h, c, scores = (torch.stack(part, dim=1) for part in zip(*steps))
        return Readout(torch.cat([h, c], dim=-1), scores, state)


class FastGRUDecoder(GRUDecoder):
    def forward(self, previous: Tensor, memory: Memory, state: State) -> Readout:
        hierarchy = self.score if type(self.score) is FastHierarchicalScore else None
        words = hierarchy.words if hierarchy else self.score
        usual = FastAdditiveScore, FastAttend, nn.GRUCell
        if not (self.training and are_among(usual, words, self.attend, self.cell)):
            return super().forward(previous, memory, state)
        assert isinstance(words, FastAdditiveScore)
        if words.W.bias is not None or words.v.bias is not None:  # ours have none
            return super().forward(previous, memory, state)
        y, cell, W, v = self.embedding(previous.T), self.cell, words.W, words.v
        (T, B, D), H = y.shape, cell.hidden_size
        queries = StepProducts(W.weight[:, :H].T, F.linear(y, W.weight[:, H:]))
        from_input = StepProducts(
            cell.weight_ih[:, D:].T, F.linear(y, cell.weight_ih[:, :D], cell.bias_ih)
        )
        from_state = StepProducts(cell.weight_hh.T, cell.bias_hh.expand(T, B, -1))
        score = additive_scores(memory.keys.to(y.dtype), v.weight)
        barred, attend = padding(memory, y), weighted_means(memory, y)

        (h, past), steps = (part.to(y.dtype) for part in state), []
        with without_autocast(y):
            for y_t in y:
                scores = score(queries(h))
                if hierarchy:
                    query = torch.cat([h, y_t], dim=-1)[:, None]
                    scores = scores + hierarchy.by_sentence(query, memory)
                if self.damp_repeats:
                    scores, past = temporal(scores, past)
                scores = scores + barred
                c = attend(scores.softmax(dim=-1)).squeeze(1)
                h = gru_update(from_input(c), from_state(h), h)
                steps.append((h, c, scores.squeeze(1)))
        states, c, scores = (torch.stack(part, dim=1) for part in zip(*steps))
        return Readout(torch.cat([states, y.transpose(0, 1), c], dim=-1), scores, (h, past))


class FastBiGRU(BiGRU):
    """On a CPU, both directions share one loop. A GPU has cuDNN's."""

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        grus = self.forwards, self.backwards
        if not (self.training and x.is_cpu and are_among((nn.GRU,), *grus)):
            return super().forward(x, mask)
        B, S = mask.shape
        places = torch.arange(S, device=x.device).expand(B, S)
        mirror = (mask.sum(dim=1, keepdim=True) - 1 - places) % S
        # Which of the B·S words each GRU reads at each step, and where each word's states then lie.
        read = torch.stack([places.T, mirror.T]) + S * torch.arange(B, device=x.device)  # [2, S, B]
        lie = read.flatten().argsort(stable=True)
        weights = [torch.stack(pair) for pair in zip(*(gru.parameters() for gru in grus))]
        with without_autocast(x):
            states = GRUs.apply(F.embedding(read, x.flatten(0, 1).to(weights[0].dtype)), *weights)
        return F.embedding(lie, states.flatten(0, 2)).view(B, S, -1)


def gru_update(from_input: Tensor, from_state: Tensor, h: Tensor) -> Tensor:
    """The next state, from the two matrix products of `nn.GRUCell`, each [..., 3H]."""
    if h.is_cuda:  # the one kernel that `nn.GRUCell` uses there
        return torch.ops.aten._thnn_fused_gru_cell(from_input, from_state, h)[0]
    sizes = [2 * h.shape[-1], h.shape[-1]]
    (gates_x, new_x), (gates_h, new_h) = from_input.split(sizes, -1), from_state.split(sizes, -1)
    reset, keep = (gates_x + gates_h).sigmoid_().chunk(2, dim=-1)
    new = (reset * new_h).add_(new_x).tanh_()
    return (keep * (h - new)).add_(new)


def padding(memory: Memory, like: Tensor) -> Tensor:
    """[B, 1, S]: what to add to the scores, so that padding gets no weight."""
    return torch.where(memory.mask[:, None], 0.0, -math.inf).to(like.dtype)


def weighted_means(memory: Memory, y: Tensor) -> StepProducts:
    """For each of y's steps, from the attention's weights [B, 1, S] to the context [B, 1, *]."""
    zeros = y.new_zeros(()).expand(*y.shape[:2], 1, memory.values.shape[-1])
    return StepProducts(memory.values.to(y.dtype), zeros)


def are_among(classes: tuple[type, ...], *parts: nn.Module) -> bool:
    """These loops are written for some kinds of part, and any other gets the plain one."""
    return all(type(part) in classes for part in parts)
