"""The Transformer, against PyTorch's own layers with the same weights."""

import math

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from sumbook.corpora.kinds import corpus_kind
from sumbook.errors import UserError
from sumbook.nn.summarizer import shifted
from sumbook.nn.transformer import positions
from sumbook.papers.free2026 import PAPER
from sumbook.text.vocabulary import Vocabulary

D, HEADS, INNER = 8, 2, 5
PAIRS = [("mixture", "transformer"), ("articles", "transformer-articles")]


def copy_attention(theirs, ours, W_K, W_V):
    theirs.in_proj_weight.copy_(torch.cat([ours.W_Q.weight, W_K.weight, W_V.weight]))
    theirs.in_proj_bias.copy_(torch.cat([ours.W_Q.bias, torch.zeros(D), W_V.bias]))
    theirs.out_proj = ours.W_O


@torch.no_grad()
def as_pytorch(kind, ours):
    theirs = kind(D, HEADS, INNER, dropout=0.0, batch_first=True, norm_first=True)
    copy_attention(theirs.self_attn, ours.self_attention, ours.W_K, ours.W_V)
    theirs.linear1, theirs.linear2 = ours.feed_forward.W_1, ours.feed_forward.W_2
    theirs.norm1, theirs.norm2 = ours.norm_1, ours.norm_2
    return theirs


class FromMemory(nn.Module):
    """PyTorch's attention over the source, given keys and values that are already made."""

    @torch.no_grad()
    def __init__(self, ours, memory):
        super().__init__()
        self.theirs, self.memory = nn.MultiheadAttention(D, HEADS, batch_first=True), memory
        unchanged = nn.Linear(D, D)
        unchanged.load_state_dict({"weight": torch.eye(D), "bias": torch.zeros(D)})
        copy_attention(self.theirs, ours, unchanged, unchanged)

    def forward(self, query, *_, **__):
        return self.theirs(query, self.memory.keys, self.memory.values, ~self.memory.mask)


@pytest.fixture(params=[True, False], ids=["plain", "tuned"])
def network_and_batch(request, doubles, untrained, toy):
    sizes = {"heads": HEADS, "feed_forward": INNER, "features": True}
    writer = untrained("free2026", "transformer", plain=request.param, **sizes)
    for weights in writer.network.parameters():  # or every norm would be alike
        nn.init.normal_(weights, std=0.5)
    return writer.network, writer.collate([writer.pair(writer.read(s), text) for s, text in toy])


def test_the_encoder_equals_pytorch_s_layers(network_and_batch):
    network, (source, _) = network_and_batch
    encoder, x = network.encoder, network.embedding(source.words)
    tags = [t.weight[source.features[..., i]] for i, t in enumerate(encoder.hints[0].tables)]
    h = encoder.first(x + sum(tags)) + positions(0, x)
    for layer in encoder.layers:
        h = as_pytorch(nn.TransformerEncoderLayer, layer)(h, src_key_padding_mask=~source.mask)
    h, before = encoder.last(h), torch.cat([torch.zeros_like(x[:, :1]), x[:, :-1]], dim=1)
    memory = network.encode(source)
    assert len(encoder.layers) == 2 and not source.mask.all()
    assert_close((memory.keys, memory.values), (encoder.K(h) + before, encoder.U(h) + x))


@pytest.mark.parametrize("words_at_once", [1, 2, 99])
def test_the_decoder_equals_pytorch_s_layers_which_have_no_cache(network_and_batch, words_at_once):
    network, batch = network_and_batch
    decoder, memory, previous = network.decoder, network.encode(batch.source), shifted(batch.target)
    y = decoder.embedding(previous)
    g = decoder.first(y) + positions(0, y)
    causal = nn.Transformer.generate_square_subsequent_mask(y.shape[1], dtype=y.dtype)
    for layer in decoder.layers:
        theirs = as_pytorch(nn.TransformerDecoderLayer, layer)
        theirs.multihead_attn, theirs.norm3 = (
            FromMemory(layer.source_attention, memory),
            layer.norm_3,
        )
        g = theirs(g, memory.values, tgt_mask=causal)
    g = decoder.last(g)
    scores = 3.4 / D**0.5 * torch.einsum("btd,bsd->bts", decoder.Q(g) + y, memory.keys)
    scores = scores.where(memory.mask[:, None], -math.inf)
    expected = torch.cat([g, scores.softmax(dim=-1) @ memory.values], dim=-1), scores

    state, found = decoder.start(memory), []
    for words in previous.split(words_at_once, dim=1):
        *readout, state = decoder(words, memory, state)
        found.append(readout)
    assert_close(tuple(torch.cat(parts, dim=1) for parts in zip(*found)), expected)


@pytest.mark.parametrize("size", [6, 7])
def test_positions_follow_the_paper_s_formula(doubles, size):
    def code(t):
        angles = [t / 10_000 ** (2 * i / size) for i in range(4)]
        return [wave(angle) for angle in angles for wave in (math.sin, math.cos)][:size]

    assert_close(positions(398, torch.zeros(1, 2, size)), torch.tensor([code(398), code(399)]))


def test_a_search_s_hypotheses_share_one_copy_of_the_source(untrained):
    assert untrained("free2026", "transformer").network.decoder_shares_memory()


def test_heads_that_do_not_divide_the_width_are_refused():
    with pytest.raises(UserError, match=r"embedding \(128\) must be a multiple of heads"):
        PAPER.recipe_for("transformer", "cpu", overrides={"heads": 3})


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair[1])
@pytest.mark.parametrize("scale", ["cpu", "gpu", "paper"])
@pytest.mark.parametrize("corpus", ["gigaword-35k", "gigaword", "highlights", "cnndm-ptb"])
def test_a_transformer_has_its_rival_s_recipe_and_weights(pair, scale, corpus):
    """With ten words, so that the shared table cannot hide a difference. Each has its own rate."""
    recipes = [PAPER.recipe_for(variant, scale, corpus_kind(corpus)) for variant in pair]
    own = {"transformer", "layers", "feed_forward", "learning_rate"}
    assert recipes[0].model_dump(exclude=own) == recipes[1].model_dump(exclude=own)
    with torch.device("meta"):
        built = [PAPER.build(recipe, Vocabulary([""] * 10, [1] * 10, 10)) for recipe in recipes]
    recurrent, transformer = (sum(p.numel() for p in each.parameters()) for each in built)
    assert transformer == pytest.approx(recurrent, rel=0.03)
