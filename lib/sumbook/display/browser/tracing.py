"""From a function of a network to an ONNX graph, and from graphs to small files."""

import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

WEIGHTS = "weights.bin"
SMALL = 256  # a tensor of fewer numbers stays inside its graph

Function = Callable[..., Sequence[Tensor]]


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
