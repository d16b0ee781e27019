"""Count the work of a training step on a GPU, without one.

The model is on PyTorch's `meta` device, which has shapes and no values, and the batch is on the
host, as in real training. Each operation on the device counts as one kernel, or as two if it first
copies an operand. Conversions to 16 bits and the optimizer's few kernels are left out. The
recurrent layers and cells have stand-ins that launch what their CUDA forms do.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from torch.utils.flop_counter import FlopCounterMode

from sumbook.experiments.runs.networks import make_network
from sumbook.nn.batch import Pair, collate
from sumbook.text.vocabulary import END, Vocabulary

# The words of a source, and the mean and most of a summary: Gigaword's, and CNN/Daily Mail's.
HEADLINES, DOCUMENTS = (31, 8, 18), (400, 56, 100)
WORDS = 110_000
FREE = {"empty", "empty_like", "new_empty", "empty_strided", "_unsafe_view", "unsafe_split"}
COPY_FIRST = {"masked_fill", "index_add", "index_copy", "scatter", "baddbmm", "slice_backward"}
COPY_FIRST |= {"select_backward", "embedding_dense_backward"}


class Counter(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.kernels = self.in_cudnn = self.bytes = self.recurrent_operations = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        name = operation.overloadpacket.__name__
        written = [x for x in tree_leaves(result) if isinstance(x, Tensor) and x.is_meta]
        if written and not operation.is_view and name not in FREE:
            self.kernels += 1 + (name in COPY_FIRST or (name == "addmm" and args[0].dim() > 1))
            self.bytes += 3 * sum(x.nbytes for x in written)  # about two reads for each write
        return result


class Opaque(torch.autograd.Function):
    """Gives tensors of the wanted shapes, and calls `launch` in each pass."""

    @staticmethod
    def forward(ctx, launch, shapes, *inputs):
        ctx.launch, ctx.shapes = launch, [x.shape for x in inputs]
        ctx.set_materialize_grads(False)
        launch(passes=1)
        return tuple(torch.empty(shape, device="meta") for shape in shapes)

    @staticmethod
    def backward(ctx, *gradients):
        ctx.launch(passes=2)
        return None, None, *(torch.empty(shape, device="meta") for shape in ctx.shapes)


class AsOnCuda(TorchFunctionMode):
    def __init__(self, counter: Counter):
        super().__init__()
        self.counter = counter

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name = getattr(function, "__name__", "")
        if function == Tensor.is_cuda.__get__:
            return args[0].is_meta
        if name in ("gru", "lstm"):
            return self.layers(*args)
        if name in ("gru_cell", "lstm_cell"):
            x, state, W_i, W_h, *biases = args
            states = tree_leaves(state)
            new = self.cell(states, x @ W_i.T, states[0] @ W_h.T, *biases)
            return new if name == "lstm_cell" else new[0]
        if name == "_thnn_fused_gru_cell":
            return self.cell([args[2]], *args[:2])
        return function(*args, **kwargs or {})

    def cell(self, states: list[Tensor], *inputs: Tensor) -> tuple[Tensor, ...]:
        """One kernel each way, and one more to sum each bias's gradient."""

        def launch(passes: int) -> None:
            self.counter.kernels += 1 + (passes - 1) * sum(x.dim() == 1 for x in inputs)

        return Opaque.apply(launch, [x.shape for x in states], *states, *inputs)

    def layers(self, x: Tensor, state: Any, weights: list[Tensor], _: bool, depth: int, *rest: Any):
        """cuDNN launches a product and a pointwise kernel for each step and layer, each way."""
        (B, T, _), states = x.shape, tree_leaves(state)

        def launch(passes: int) -> None:
            kernels = depth * (2 * T + 3 * passes)
            self.counter.kernels += kernels
            self.counter.in_cudnn += kernels
            products = B * T * sum(W.numel() for W in weights)
            self.counter.recurrent_operations += 2 * passes * products

        shapes = [(B, T, states[0].shape[-1]), *(part.shape for part in states)]
        return Opaque.apply(launch, shapes, x, *states, *weights)


def made_up_batch(rows: int, words: int, lengths: tuple[int, int, int]) -> Any:
    """Words follow Zipf's law. Sources have one length, as nearly all do in a sorted batch."""
    (S, usual, longest), random = lengths, np.random.default_rng(0)

    def text(length: int) -> np.ndarray:
        return END + (float(words - END) ** random.random(length)).astype(np.int32)

    sizes = [longest, *random.poisson(usual, rows - 1).clip(1, longest)]
    sources = (np.stack([text(S), np.zeros(S, np.int32)], axis=1) for _ in sizes)
    return collate([Pair(x, np.append(text(size), END)) for x, size in zip(sources, sizes)])


def count_step(build: Callable, recipe: Any, lengths: tuple = HEADLINES) -> dict[str, int]:
    """For the forward and backward pass over one batch."""
    words = recipe.vocabulary or WORDS
    vocabulary = Vocabulary([""] * words, [1] * words, recipe.target_vocabulary or words)
    with torch.device("meta"):
        network = make_network(build, recipe, vocabulary)
    batch = made_up_batch(recipe.batch_size, words, lengths)
    torch.manual_seed(0)
    in_place = {
        torch.ops.aten.addmm_: lambda _, a, b, **__: 2 * a.numel() * b[-1],
        torch.ops.aten.baddbmm_: lambda _, a, b, **__: 2 * a.numel() * b[-1],
    }
    products = FlopCounterMode(display=False, custom_mapping=in_place)
    with products, Counter() as counter, AsOnCuda(counter):
        network.train()(batch)[0].sum().backward()
    return {
        "kernels": counter.kernels,
        "in_cudnn": counter.in_cudnn,
        "operations": products.get_total_flops() + counter.recurrent_operations,
        "bytes": counter.bytes,
        "parameters": sum(p.numel() for p in network.parameters()),
    }
