"""The graphs that the browser runs. Each is traced from the network's own modules."""

import onnx
import torch
import torch.nn.functional as F
from torch import Tensor
from torch._decomp import core_aten_decompositions
from torch.fx.experimental.proxy_tensor import make_fx

from sumbook.display.browser.tracing import trace
from sumbook.nn.batch import Source
from sumbook.nn.convnet import ConvNet
from sumbook.nn.interface import Memory
from sumbook.nn.summarizer import Summarizer
from sumbook.saliency.gradients import gradient_times_input
from sumbook.saliency.reviews import inverted_loss

MOST_SENTENCES, MOST_WORDS = 100, 200  # in a review, and in each of its sentences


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
