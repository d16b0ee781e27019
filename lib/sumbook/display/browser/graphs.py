"""The browser's ONNX graphs, traced from the network's own modules, and their weights."""

import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import torch
import torch.nn.functional as F
from onnx import numpy_helper
from torch import Tensor, nn
from torch._decomp import core_aten_decompositions
from torch.fx.experimental.proxy_tensor import make_fx
from torch.overrides import TorchFunctionMode

from sumbook.nn.batch import Source
from sumbook.nn.convnet import ConvNet
from sumbook.nn.interface import Memory
from sumbook.nn.summarizer import Summarizer
from sumbook.saliency.gradients import gradient_times_input
from sumbook.saliency.reviews import inverted_loss

MOST_SENTENCES, MOST_WORDS = 100, 200  # in a review, and in each of its sentences
WEIGHTS = "weights.bin"
SMALL = 256  # a tensor of fewer numbers stays inside its graph

Function = Callable[..., Sequence[Tensor]]


@torch.no_grad()
def summarizer_graphs(network: Summarizer) -> dict[str, onnx.ModelProto]:
    """One interface for every summarizer, for one source and K hypotheses.

    encode: words [1, S], sentence [1, S] -> keys, values, mask, state0, state1, ...,
            chances [1, S, 2] if the model has a selector
    step:   previous [K], parents [K], candidates [C], and all that `encode` gave
            -> generate [K, C], point [K, S] if the model has a switch, attention [K, S] if it has
               any, next0, next1, ...

    `parents` names the row of the state that each hypothesis continues.
    """

    def encode(words: Tensor, sentence: Tensor) -> list[Tensor]:
        zeros = torch.zeros_like(words)
        source = Source(words, zeros == 0, sentence, zeros[..., None][..., :0])
        memory = network.encode(source)
        parts = (memory.keys, memory.values, memory.mask, *network.decoder.start(memory))
        chances = [network.selector(memory, source).sigmoid()] if network.selector else []
        return [part.clone() for part in parts] + chances

    def step(previous: Tensor, parents: Tensor, candidates: Tensor, *parts: Tensor) -> list[Tensor]:
        memory = Memory(*(part[torch.zeros_like(parents)] for part in parts[:3]))  # type: ignore[arg-type]
        out = network.decoder(previous[:, None], memory, tuple(x[parents] for x in parts[3:]))
        features = out.features[:, 0]
        generate = network.output(features, candidates).log_softmax(dim=-1)
        attention = [] if out.scores is None else [out.scores[:, 0]]
        actions = network.switch(features, generate, *attention) if network.switch else [generate]
        return [*actions, *attention, *out.state]

    ids = torch.arange(3, 10)
    read = {"words": ids[None], "sentence": ids[None] // 4}
    parts, selected = encode(**read), ["chances"] if network.selector else []
    parts = parts[: len(parts) - len(selected)]
    states = range(len(parts) - 3)
    encoded = dict(zip(["keys", "values", "mask", *(f"state{i}" for i in states)], parts))
    inputs = {"previous": ids[:2].clone(), "parents": ids[:2] * 0, "candidates": ids % 3} | encoded
    outputs = ["generate", "point"] if network.switch else ["generate"]
    if len(step(*inputs.values())) > len(outputs) + len(states):
        outputs.append("attention")
    return {
        "encode": trace(network, encode, read, [*encoded, *selected]),
        "step": trace(network, step, inputs, [*outputs, *(f"next{i}" for i in states)]),
    }


def classifier_graphs(network: ConvNet) -> dict[str, onnx.ModelProto]:
    """explain: words [N, S], lengths [N], size [1] -> probabilities [2], by_sentence [N],
    by_word [N, S], for one review of `size` sentences. A sentence's score has its sign.

    The runtime cannot differentiate, so PyTorch's backward pass is recorded with the forward one.
    That fixes the shapes: a review is padded to MOST_SENTENCES by MOST_WORDS.
    """

    def explain(words: Tensor, lengths: Tensor, size: Tensor) -> list[Tensor]:
        def logits(s: Tensor) -> Tensor:
            return network.output(network.document(s[None], size))

        e = network.embedding(words)
        s = network.sentence(e, lengths)
        by_sentence = gradient_times_input(lambda s: inverted_loss(logits(s)), s)
        by_word = gradient_times_input(
            lambda e: inverted_loss(logits(network.sentence(e, lengths))), e
        )
        return [logits(s)[0].log_softmax(dim=0).exp(), by_sentence, by_word.abs()]

    inputs = {
        "words": torch.ones(MOST_SENTENCES, MOST_WORDS, dtype=torch.int64),
        "lengths": torch.ones(MOST_SENTENCES, dtype=torch.int64),
        "size": torch.ones(1, dtype=torch.int64),
    }
    network.requires_grad_(False)
    plain = dict(core_aten_decompositions())
    del plain[torch.ops.aten.sum.default]  # its plainer form exports with axes of the wrong type
    plain[torch.ops.aten.convolution_backward.default] = _convolution_backward
    recorded = make_fx(explain, plain)(*inputs.values())
    outputs = ["probabilities", "by_sentence", "by_word"]
    return {"explain": trace(recorded, recorded, inputs, outputs, any_size=False)}


def _convolution_backward(
    gradient: Tensor, x: Tensor, weight: Tensor, bias: object, stride: int, padding: int, *_: object
) -> tuple[Tensor, None, None]:
    """ONNX has no such operation, but the gradient for the input is a transposed convolution."""
    return F.conv_transpose1d(gradient, weight, stride=stride, padding=padding), None, None


class _Module(nn.Module):
    def __init__(self, network: nn.Module, function: Function):
        super().__init__()
        self.network, self.function = network, function

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        with _InOnnxTerms():
            return tuple(self.function(*inputs))


class _InOnnxTerms(TorchFunctionMode):
    """ONNX has no binary search, so it counts. And its sort is always stable."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.searchsorted:
            before = torch.le if (kwargs or {}).get("right") else torch.lt
            return before(args[0][:, None], args[1][..., None]).long().sum(dim=-1)
        return func(*args) if func is Tensor.sort else func(*args, **kwargs or {})


def trace(
    network: nn.Module,
    function: Function,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    any_size: bool = True,
) -> onnx.ModelProto:
    """Record what `function` does with the example `inputs`. The graph takes tensors of any size,
    or only of the examples' sizes. It lacks an input that the function ignores."""
    axes = {name: {i: f"{name}_{i}" for i in range(x.dim())} for name, x in inputs.items()}
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of branches on sizes; the tests run other sizes
        torch.onnx.export(
            _Module(network, function).eval(),
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes if any_size else None,
            do_constant_folding=False,  # it would store slices of the word table a second time
            opset_version=17,
            dynamo=False,  # the newer exporter fixes a recurrent layer's length
        )
    graph = onnx.load_from_string(file.getvalue())
    for output in graph.graph.output:  # a wrong guess at a shape makes the runtime log an error
        output.type.tensor_type.ClearField("shape")
    return graph


def share_weights(graphs: Iterable[onnx.ModelProto]) -> bytes:
    """Move the graphs' weights to one file, each tensor once, and return that file's content.

    Saved weights are 16-bit floats, so storing them as such and widening them on loading halves
    the download and changes no number.
    """
    content, offsets = bytearray(), dict[bytes, int]()
    for graph in graphs:
        for tensor in graph.graph.initializer:
            values, name = numpy_helper.to_array(tensor), tensor.name
            if values.dtype != np.float32 or values.size < SMALL:
                continue
            half = values.astype(np.float16)
            if not np.array_equal(half, values):
                continue
            tensor.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.graph.node.insert(0, widen)
            data = tensor.raw_data
            if data not in offsets:
                offsets[data] = len(content)
                content += data
            onnx.external_data_helper.set_external_data(tensor, WEIGHTS, offsets[data], len(data))
            tensor.ClearField("raw_data")
    return bytes(content)
