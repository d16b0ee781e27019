"""Each model against its paper's equations, written again as slow loops over one unpadded source.

The loops borrow a network's weights and none of its code. The network runs on a padded batch.
"""

import pytest
import torch
from torch import cat, sigmoid, stack, tanh
from torch.testing import assert_close

from sumbook.text.vocabulary import END, UNK


def linear(layer, x):
    return layer.weight @ x + (0 if layer.bias is None else layer.bias)


def row(table, word):
    return table.weight[word if word < len(table.weight) else UNK]


def softmax(scores):
    weights = stack(list(scores)).exp()
    return weights / weights.sum()


def average(weights, vectors):
    return sum(weight * vector for weight, vector in zip(weights, vectors, strict=True))


def predict(network, *parts):
    """One matrix for each part, side by side, and a bias."""
    output, features = network.output, cat(parts)
    if hasattr(output.project, "weight"):
        features = linear(output.project, features)
    return softmax(output.table.weight[: len(output.bias)] @ features + output.bias)


def convolve(layer, u):
    """A window of vectors around each position, with zeros past both ends."""
    Q = layer.weight.shape[-1] // 2
    bias = 0 if layer.bias is None else layer.bias
    return [
        bias + sum(layer.weight[..., q - j + Q] @ u[q] for q in range(len(u)) if abs(q - j) <= Q)
        for j in range(len(u))
    ]


def smooth(x, Q=2):
    return [sum(x[max(j - Q, 0) : j + Q + 1]) / Q for j in range(len(x))]


def gate_inputs(cell, x, h, suffix):
    W, U, b, c = (
        getattr(cell, n + suffix) for n in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    return W @ x + b, U @ h + c


def gru(cell, x, h, suffix=""):
    (xr, xz, xn), (hr, hz, hn) = (part.chunk(3) for part in gate_inputs(cell, x, h, suffix))
    z = sigmoid(xz + hz)
    return z * h + (1 - z) * tanh(xn + sigmoid(xr + hr) * hn)


def bigru(module, xs):
    def run(cell, xs):
        states = [torch.zeros(cell.hidden_size)]
        for x in xs:
            states.append(gru(cell, x, states[-1], "_l0"))
        return states[1:]

    return list(map(cat, zip(run(module.forwards, xs), run(module.backwards, xs[::-1])[::-1])))


def lstm_step(layers, x, state):
    """`layers` lists (module, suffix of its weights' names). Returns each layer's (h, m)."""
    new = []
    for (cell, suffix), (h, m) in zip(layers, state, strict=True):
        i, f, g, o = sum(gate_inputs(cell, x, h, suffix)).chunk(4)
        m = sigmoid(f) * m + sigmoid(i) * tanh(g)
        x = sigmoid(o) * tanh(m)
        new.append((x, m))
    return new


def layers_of(lstm):
    return [(lstm, f"_l{n}") for n in range(lstm.num_layers)]


def lstm_encode(lstm, x):
    state, tops = [(torch.zeros(lstm.hidden_size),) * 2] * lstm.num_layers, []
    for word in x:
        state = lstm_step(layers_of(lstm), word, state)
        tops.append(state[-1][0])
    return tops, state


def rush(network, recipe, source, target):
    x, decoder = [row(network.embedding, w) for w in source[:, 0]], network.decoder
    y = [END] * recipe.window
    for word in target:
        y_c = y[-recipe.window :]
        h = tanh(linear(decoder.U, cat([row(decoder.E, w) for w in y_c])))
        if recipe.encoder == "none":
            enc = torch.zeros(0)
        elif recipe.encoder == "bow":
            enc = sum(x) / len(x)
        elif recipe.encoder == "conv":
            u = x
            for layer in network.encoder.layers:
                c = convolve(layer, u)
                u = [tanh(stack(c[j : j + 2]).amax(dim=0)) for j in range(0, len(c), 2)]
            enc = stack(u).amax(dim=0)
        elif recipe.encoder == "wide-conv":
            first, second, third = network.encoder.layers
            c = convolve(first, x)
            u = [stack(c[j : j + 2]).amax(dim=0).relu() for j in range(0, len(c), 2)]
            u = [c_j.relu() for c_j in convolve(second, u)]
            enc = linear(network.encoder.last, stack(convolve(third, u)).amax(dim=0))
        else:
            g = cat([row(decoder.G, w) for w in y_c])
            enc = average(softmax(x_j @ decoder.score.P.weight @ g for x_j in x), smooth(x))
        yield predict(network, h, enc)[word]
        y.append(word)


def ras(network, recipe, source, target):
    x, decoder = [row(network.embedding, w) for w in source[:, 0]], network.decoder
    if recipe.encoder == "abs":
        z, values = [x_j @ decoder.score.P.weight for x_j in x], smooth(x)
    else:
        positions = network.encoder.l if recipe.encoder == "positions" else [0] * len(x)
        z, values = convolve(network.encoder.B, [x_j + l for x_j, l in zip(x, positions)]), x
    h, m = decoder.first[0, 0], decoder.first[-1, 0]
    for previous, word in zip([END, *target], target):
        c = average(softmax(z_j @ h for z_j in z), values)
        W1, W2, W3 = decoder.cell.W.weight.chunk(3, dim=1)
        total = W1 @ row(decoder.embedding, previous) + W2 @ h + W3 @ c + decoder.cell.W.bias
        if recipe.decoder == "lstm":
            i, g, f, o = total.chunk(4)
            m = m * sigmoid(f) + sigmoid(i) * tanh(g)
            h = m * sigmoid(o)
        else:
            h = sigmoid(total) if recipe.decoder == "elman" else tanh(total)
        yield predict(network, h, c)[word]


def luong(network, recipe, source, target):
    x, decoder = [row(network.embedding, w) for w in source[:, 0]], network.decoder
    hx, state = lstm_encode(network.encoder.lstm, x)
    fed, layers = torch.zeros_like(hx[0]), [(cell, "") for cell in decoder.cells]
    for previous, word in zip([END, *target], target):
        state = lstm_step(layers, cat([row(decoder.embedding, previous), fed]), state)
        h = state[-1][0]
        c = average(softmax(hx_j @ h for hx_j in hx), hx)
        fed = tanh(linear(decoder.W_c, cat([c, h])))
        yield predict(network, fed)[word]


def lopyrev(network, recipe, source, target):
    x, decoder = [row(network.embedding, w) for w in source[:, 0]], network.decoder
    hx, state = lstm_encode(network.encoder.lstm, x)
    for previous, word in zip([END, *target], target):
        state = lstm_step(layers_of(decoder.lstm), row(decoder.embedding, previous), state)
        hy, k = state[-1][0], recipe.attention_units
        if recipe.attention == "simple":
            a = softmax(hx_j[:k] @ hy[:k] for hx_j in hx)
            yield predict(network, hy[k:], average(a, [hx_j[k:] for hx_j in hx]))[word]
        elif recipe.attention == "complex":
            yield predict(network, hy, average(softmax(hx_j @ hy for hx_j in hx), hx))[word]
        else:
            yield predict(network, hy)[word]


def nallapati(network, recipe, source, target):
    words, sentence, tags = source[:, 0].tolist(), source[:, 1].tolist(), source[:, 2:]
    encoder = network.encoder.words if recipe.hierarchical else network.encoder
    decoder, V = network.decoder, len(network.output)
    x = [row(network.embedding, w) for w in words]
    if recipe.features:
        tables = encoder.features.tables
        x = [cat([x_j, *map(row, tables, tag)]) for x_j, tag in zip(x, tags)]
    hd = bigru(encoder.gru, x)
    h = tanh(linear(encoder.W_0, hd[0][recipe.hidden :]))

    def weights(score, query, U, states):
        layer = [tanh(score.W.weight @ query + linear(U, state)) for state in states]
        return stack([score.v.weight[0] @ units for units in layer]).exp()

    def embed(word):
        if hasattr(decoder.embedding, "target"):  # a copied word comes from the source's table
            return row(decoder.embedding.target if word < V else network.embedding, word)
        return row(decoder.embedding, word)

    earlier = []
    for previous, word in zip([END, *target], target):
        e = embed(previous)
        query = cat([h, e])
        if recipe.hierarchical:
            top, members = network.encoder, torch.tensor(sentence)
            means = [stack(hd)[members == n].mean(dim=0) for n in range(sentence[-1] + 1)]
            hs = [cat([s, row(top.position, n)]) for n, s in enumerate(bigru(top.gru, means))]
            Pw = weights(decoder.score.words, query, encoder.U, hd)
            Ps = weights(decoder.score.sentences, query, top.U, hs)
            u = Pw / Pw.sum() * (Ps / Ps.sum())[sentence]
        else:
            u = weights(decoder.score, query, encoder.U, hd)
        a = u / sum(earlier) if recipe.temporal and earlier else u
        a = a / a.sum()
        earlier.append(u)
        c = average(a, hd)
        h = gru(decoder.cell, cat([e, c]), h)
        s = sigmoid(linear(network.switch.v, cat([h, e, c]))[0]) if recipe.pointer else 1
        yield s * predict(network, h, e, c)[word] if word < V else (1 - s) * a[words.index(word)]


MODELS = [
    *(("rush2015", name, rush) for name in ("nnlm", "bow", "conv", "conv-wide", "abs")),
    *(
        ("chopra2016", f"ras-{name}", ras)
        for name in ("elman", "elman-tanh", "elman-nopos", "lstm")
    ),
    ("chopra2016", "elman-abs-encoder", ras),
    ("chopra2016", "luong-nmt", luong),
    *(("lopyrev2015", name, lopyrev) for name in ("simple", "complex", "no-attention")),
    *(("nallapati2016", name, nallapati) for name in ("words", "feats-lvt2k", "feats-lvt2k-ptr")),
    *(("nallapati2016", f"words-lvt2k-{name}", nallapati) for name in ("hieratt", "temp-att")),
]


@pytest.mark.parametrize("shared", [True, False], ids=["shared", "separate"])
@pytest.mark.parametrize(("chapter", "variant", "loop"), MODELS, ids=[m[1] for m in MODELS])
@torch.no_grad()
def test_a_model_equals_its_equations(untrained, toy, chapter, variant, loop, shared):
    writer = untrained(chapter, variant, shared_embeddings=shared, target_vocabulary=10)
    network, V = writer.network, writer.vocabulary.target_size
    for parameter in network.parameters():  # large enough that a wrong term shows
        parameter.normal_(std=0.4)
    pairs = [writer.pair(writer.read(source), summary) for source, summary in toy]
    found = network.log_likelihood(writer.collate(pairs))
    for pair, log_p in zip(pairs, found):
        reachable = [*range(V), *(pair.source[:, 0] if network.switch else [])]
        target = [word if word in reachable else UNK for word in pair.target.tolist()]
        expected = stack(list(loop(network, writer.recipe, pair.source, target))).log()
        assert_close(log_p[: len(target)], expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("chapter", "variant", "matrix"),
    [("rush2015", "abs", "decoder.score.P"), ("chopra2016", "ras-elman", "encoder.B")],
)
def test_scaled_keys_are_the_same_model(untrained, toy, chapter, variant, matrix):
    scaled, plain = (untrained(chapter, variant, key_scale=scale) for scale in (0.25, None))
    batch = plain.collate([plain.pair(plain.read(source), summary) for source, summary in toy])
    wanted = scaled.network.log_likelihood(batch)
    assert not torch.allclose(plain.network.log_likelihood(batch), wanted)
    plain.network.get_submodule(matrix).weight.data *= 0.25
    torch.testing.assert_close(plain.network.log_likelihood(batch), wanted)


def test_the_wide_convolution_starts_as_the_same_model_at_any_scale(untrained, toy):
    scaled = untrained("rush2015", "conv-wide", filter_scale=0.025)
    plain = untrained("rush2015", "conv-wide", filter_scale=1.0)
    batch = plain.collate([plain.pair(plain.read(source), summary) for source, summary in toy])
    assert_close(scaled.network.log_likelihood(batch), plain.network.log_likelihood(batch))
    assert_close(0.025 * scaled.network.encoder.last.weight, plain.network.encoder.last.weight)


def test_scaled_filters_start_as_the_same_model_and_outlast_adam_s_first_steps(untrained, toy):
    sizes = {"embedding": 128, "hidden": 128, "conv_layers": 3, "half_width": 2}
    scaled = untrained("rush2015", "conv", filter_scale=0.04, **sizes)
    plain = untrained("rush2015", "conv", **sizes)
    batch = plain.collate([plain.pair(plain.read(source), summary) for source, summary in toy])
    assert_close(scaled.network.log_likelihood(batch), plain.network.log_likelihood(batch))

    def saturated_after_training(network):
        optimizer = torch.optim.Adam(network.parameters(), 0.012)
        for _ in range(10):
            optimizer.zero_grad()
            (-network.log_likelihood(batch)[batch.target > 0].mean()).backward()
            optimizer.step()
        return (network.encode(batch.source).values.abs() > 0.99).float().mean()

    assert saturated_after_training(scaled.network) < 0.01
    assert saturated_after_training(plain.network) > 0.25
