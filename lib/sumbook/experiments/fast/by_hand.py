"""Gradients by hand, for the loops over time.

On 400 words, autograd spends longer joining, copying and adding large tensors than multiplying.
"""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

aten = torch.ops.aten


class StepProducts:
    """Call t gives `offsets[t] + x @ W`. W is a matrix, or a batch of them.

    Autograd would work out W's gradient at each of the T steps, and add them up. Here the steps
    see W as a constant, and its gradient Σ_t x_tᵀ g_t is one large product, taken at the end.
    """

    def __init__(self, W: Tensor, offsets: Tensor):
        self.W, self.inputs = W.detach(), list[Tensor]()
        whole = _GradientOfAllSteps.apply(W, offsets, self.inputs)
        # Unlike those of `unbind`, these pieces may be added to in place, which saves a copy each.
        self.offsets = whole.flatten(0, 1).unsafe_chunk(len(offsets))

    def __call__(self, x: Tensor) -> Tensor:
        out = self.offsets[len(self.inputs)]
        self.inputs.append(x.detach())
        return out.addmm_(x, self.W) if self.W.dim() == 2 else out.baddbmm_(x, self.W)


class _GradientOfAllSteps(torch.autograd.Function):
    """It copies the offsets. Their gradient is g_t, and it arrives when every step has its own."""

    @staticmethod
    def forward(ctx: Any, W: Tensor, offsets: Tensor, inputs: list[Tensor]) -> Tensor:
        ctx.inputs = inputs
        return offsets.to(W.dtype, copy=True, memory_format=torch.contiguous_format)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, g: Tensor) -> tuple[Tensor, Tensor, None]:
        steps_as_rows = g.movedim(0, -3).flatten(-3, -2)
        return torch.cat(ctx.inputs, dim=-2).mT @ steps_as_rows, g, None


class GRUs(torch.autograd.Function):
    """N of `nn.GRU` side by side, from inputs [N, S, B, D] to states [N, S, B, H]."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, W_i: Tensor, W_h: Tensor, b_i: Tensor, b_h: Tensor) -> Tensor:
        (N, S, B, _), H = x.shape, W_h.shape[-1]
        gates = torch.baddbmm(b_i[:, None], x.flatten(1, 2), W_i.mT).view(N, S, B, 3 * H)
        states, recalled = x.new_empty(N, S + 1, B, H), x.new_empty(N, S, B, H)
        states[:, 0] = 0
        from_state = x.new_empty(N, B, 3 * H)
        to_gates, to_new = from_state.split([2 * H, H], dim=-1)
        bias, weights = b_h[:, None], W_h.mT.contiguous()
        parts = gates[..., : 2 * H], *gates.chunk(3, -1), recalled, states[:, :-1], states[:, 1:]
        for both, reset, keep, new, recall, h, next_h in zip(*(part.unbind(1) for part in parts)):
            torch.baddbmm(bias, h, weights, out=from_state)
            both.add_(to_gates).sigmoid_()
            new.addcmul_(reset, recall.copy_(to_new)).tanh_()
            torch.lerp(new, h, keep, out=next_h)
        ctx.save_for_backward(x, W_i, W_h, gates, recalled, states)
        return states[:, 1:].contiguous()

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, g: Tensor) -> tuple[Tensor, ...]:
        """`d` holds the gradients of four sums: for the new state, the two gates, and what the new
        state recalls. The input feeds the first three, and the last state the last three."""
        x, W_i, W_h, gates, recalled, states = ctx.saved_tensors
        (N, S, B, H), d_h = g.shape, torch.zeros_like(g[:, 0])
        d = g.new_empty(N, S, B, 4 * H)
        parts = g, *gates.chunk(3, -1), recalled, states[:, :-1], d[..., H:], *d.chunk(4, -1)
        for step in reversed(list(zip(*(part.unbind(1) for part in parts)))):
            g_t, reset, keep, new, recall, h, d_from_state, d_new, d_reset, d_keep, d_recall = step
            kept = d_h.add_(g_t) * keep
            aten.tanh_backward.grad_input(d_h - kept, new, grad_input=d_new)
            aten.sigmoid_backward.grad_input((h - new).mul_(d_h), keep, grad_input=d_keep)
            aten.sigmoid_backward.grad_input(d_new * recall, reset, grad_input=d_reset)
            torch.mul(d_new, reset, out=d_recall)
            d_h = kept.baddbmm_(d_from_state, W_h)

        d = d.flatten(1, 2)
        d_x = (d[..., : 3 * H] @ W_i.roll(H, dims=1)).view_as(x)
        d_W_i = (d[..., : 3 * H].mT @ x.flatten(1, 2)).roll(-H, dims=1)
        d_W_h = d[..., H:].mT @ states[:, :-1].flatten(1, 2)
        d_b = (d.new_ones(N, 1, S * B) @ d)[:, 0]
        return d_x, d_W_i, d_W_h, d_b[:, : 3 * H].roll(-H, dims=1), d_b[:, H:]


def additive_scores(keys: Tensor, v: Tensor) -> Callable[[Tensor], Tensor]:
    """From one step's queries [B, A] to v · tanh(key_j + query) [B, 1, S]."""
    if keys.is_cpu and keys.abs().max() < 30:  # or exp(2 key) could overflow
        return _AdditiveScores(keys, v)
    return lambda query: F.linear((keys + query[:, None]).tanh_(), v).view(len(keys), 1, -1)


class _AdditiveScores:
    """tanh(key + query) = 1 - 2u, where u = 1 / (1 + exp(2 key) exp(2 query)). The keys' factor
    serves every step, and a division is much cheaper than a tanh.

    Autograd would keep each step's tanh [B, S, A], and fill three more tensors of that size for its
    gradient. Here all the steps work in one, and add to one gradient of the keys.
    """

    def __init__(self, keys: Tensor, v: Tensor):
        self.sum: list[Tensor] = []  # the keys' gradient so far, but for its factor 4v
        self.keys, self.v = _GradientOfKeys.apply(keys, v, self.sum), v.repeat(len(keys), 1, 1)
        self.room = torch.empty_like(self.keys)

    def __call__(self, query: Tensor) -> Tensor:
        return _Score.apply(query, self.v, self.keys, self.room, self.sum)


class _GradientOfKeys(torch.autograd.Function):
    """It gives exp(2 key), as [B, A, S]. Its backward pass comes after that of every step."""

    @staticmethod
    def forward(ctx: Any, keys: Tensor, v: Tensor, total: list[Tensor]) -> Tensor:
        ctx.set_materialize_grads(False)
        ctx.v, ctx.total = v.detach(), total
        return (2 * keys.mT).contiguous().exp_()

    @staticmethod
    def backward(ctx: Any, _: None) -> tuple[Tensor, None, None]:
        return ctx.total.pop().mT * (4 * ctx.v), None, None


class _Score(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, query: Tensor, v: Tensor, keys: Tensor, room: Tensor, total: list[Tensor]
    ) -> Tensor:
        ctx.save_for_backward(query, v, keys)
        ctx.room, ctx.total = room, total
        return torch.baddbmm(v.sum(dim=-1, keepdim=True), v, _u(keys, query, room), alpha=-2)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, g: Tensor) -> tuple[Tensor, Tensor, None, None, None]:
        query, v, keys = ctx.saved_tensors
        u = _u(keys, query, ctx.room)
        d_v = torch.baddbmm(g.sum(dim=-1, keepdim=True), g, u.mT, alpha=-2)
        d = aten.sigmoid_backward.grad_input(g.expand_as(u), u, grad_input=u)  # g u (1 - u)
        ctx.total[:] = [ctx.total[0].add_(d) if ctx.total else d.clone()]
        return 4 * d.sum(dim=-1) * v[:, 0], d_v, None, None, None


def _u(exp_keys: Tensor, query: Tensor, room: Tensor) -> Tensor:
    """With top and bottom divided by exp(2 query), it takes one sum and one division."""
    top = (-2 * query[..., None]).clamp_(-85, 85).exp_()  # beyond that the tanh is ±1
    return torch.div(top, torch.add(exp_keys, top, out=room), out=room)
