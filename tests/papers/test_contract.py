"""What every summarizer must do, whatever it is built from."""

import copy
from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.writer import Writer
from sumbook.nn.summarizer import shifted
from sumbook.papers import chapters, get_paper
from sumbook.text.vocabulary import PAD

VARIANTS = [
    (chapter, variant, {"mark_source_end": chapter == "lopyrev2015"})
    for chapter in chapters()
    if get_paper(chapter).task == "summaries"
    for variant in get_paper(chapter).variants
]
VARIANTS.append(("nallapati2016", "feats-lvt2k-ptr", {"hierarchical": True, "temporal": True}))
NAMES = [variant for _, variant, _ in VARIANTS[:-1]] + ["every-part"]


@pytest.fixture(scope="module", params=VARIANTS, ids=NAMES)
def variant(request):
    return request.param


@pytest.fixture(scope="module", params=[True, False], ids=["shared", "separate"])
def writer(request, variant, untrained):
    chapter, name, changes = variant
    made = untrained(
        chapter, name, shared_embeddings=request.param, target_vocabulary=14, **changes
    )
    assert made.vocabulary.target_size < len(made.vocabulary)
    return made


@pytest.fixture(scope="module")
def pairs(writer, toy):
    return [writer.pair(writer.read(source), summary) for source, summary in toy]


@pytest.mark.parametrize("frequent", [None, 5])
def test_probabilities_sum_to_one(writer, pairs, frequent):
    network, batch = writer.network, writer.collate(pairs)
    candidates = network.shortlist.for_each_input(batch.source, frequent)
    actions = network.actions(network.read(batch), candidates)
    total = sum(log_p.exp().sum(dim=-1) for log_p in actions if log_p is not None)
    assert_close(total, torch.ones(batch.target.shape))


def test_padding_and_neighbours_change_no_score(writer, pairs):
    together = writer.network.log_likelihood(writer.collate(pairs))
    for pair, row in zip(pairs, together):
        (alone,) = writer.network.log_likelihood(writer.collate([pair]))
        assert_close(row[: len(alone)], alone)
        assert (alone < 0).all() and not row[len(alone) :].any()


def test_an_input_decodes_the_same_alone_padded_and_shuffled(writer, pairs):
    writer = writer.decoding({"frequent_words": 6, "min_length": 3, "no_repeat": 1})
    alone = writer.search(pairs, batch_size=1)
    for found in (writer.search(pairs), writer.search(pairs[::-1], batch_size=3)[::-1]):
        assert [best.words for (best,) in found] == [best.words for (best,) in alone]
        scores = [best.score for (best,) in alone]
        assert [best.score for (best,) in found] == pytest.approx(scores, abs=1e-4)


def test_no_step_sees_the_future(writer, pairs):
    batch = writer.collate(pairs)
    other = batch.target.clone()
    other[:, 2:] = 9
    before, after = (writer.network.read(batch._replace(target=t)) for t in (batch.target, other))
    assert_close(before.features[:, :3], after.features[:, :3])
    assert not torch.allclose(before.features[:, 3], after.features[:, 3])


def test_decoding_step_by_step_equals_teacher_forcing(writer, pairs):
    network, batch = writer.network, writer.collate(pairs)
    forced, (target, _) = network.log_likelihood(batch), network.gold(batch)
    candidates = network.shortlist.for_each_input(batch.source, None)
    step, state = network.stepper(batch.source, candidates)
    state, inputs = tuple(s.repeat_interleave(2, dim=0) for s in state), torch.arange(len(pairs))
    for t, previous in enumerate(shifted(target).T):
        log_p, state = step(previous[:, None].repeat(1, 2), state, inputs)
        assert_close(log_p[:, 0], log_p[:, 1])
        for b, word in enumerate(target[:, t]):
            if word == PAD:
                continue
            (score,) = log_p[b, 0, (candidates.words[b] == word) & candidates.real[b]]
            places = int((batch.source.words[b] == word).sum())
            if (
                network.switch
                and not network.switch.soft
                and places + int(word < len(network.output)) > 1
            ):
                assert score >= forced[b, t] - 1e-5  # the search takes the best way to the word
            else:
                assert_close(score, forced[b, t])


def test_a_tiny_batch_can_be_memorised(writer, toy):
    """The two summaries start differently, so a model must read its source to get both."""
    network = copy.deepcopy(writer.network).train()
    rows = toy[:1] if getattr(writer.recipe, "encoder", "") == "none" else toy[:2]
    batch = writer.collate([writer.pair(writer.read(source), summary) for source, summary in rows])
    optimizer = torch.optim.Adam(network.parameters(), lr=0.05, fused=True)
    for _ in range(200):
        losses, _ = network(batch)
        if losses.max() < 0.4:
            break
        optimizer.zero_grad()
        losses.sum().backward()
        optimizer.step()
    written = replace(writer, network=network).summarize([source for source, _ in rows])
    assert written == [summary for _, summary in rows]


def test_a_saved_model_reloads_to_the_same_output(writer, variant, pairs, toy, trained, tmp_path):
    rounded = replace(writer, network=copy.deepcopy(writer.network).half().float())
    update = {"chapter": variant[0], "recipe": writer.recipe.model_dump()}
    run = read_record(trained()).run.model_copy(update=update)
    model_files.save(tmp_path, writer.network, run, writer.vocabulary, writer.features)
    loaded, batch = Writer.load(tmp_path, "cpu"), writer.collate(pairs)
    assert torch.equal(loaded.network.log_likelihood(batch), rounded.network.log_likelihood(batch))
    sources = [source for source, _ in toy]
    assert loaded.summarize(sources) == rounded.summarize(sources)


def assert_finite(network, batch):
    loss = network(batch)[0].sum()
    gradients = torch.autograd.grad(loss, list(network.parameters()), allow_unused=True)
    assert loss.isfinite() and all(g.isfinite().all() for g in gradients if g is not None)


@pytest.mark.parametrize("text", ["cat", "zebras quokka"], ids=["one word", "unknown words"])
def test_an_odd_source_keeps_loss_and_gradients_finite(writer, pairs, text):
    odd = writer.pair(writer.read(text), "zebras sat")
    assert_finite(writer.network, writer.collate([odd]))
    assert_finite(writer.network, writer.collate([odd, pairs[0]]))
    assert writer.decoding({"min_length": 1}).write([writer.read(text)]) != [""]


@pytest.mark.parametrize("logit", [-100.0, 100.0])
def test_a_saturated_switch_keeps_loss_and_gradients_finite(untrained, toy, logit):
    writer = untrained("nallapati2016", "words-lvt2k-ptr", temporal=True)
    writer.network.switch.v.bias.data.fill_(logit)
    batch = writer.collate([writer.pair(writer.read(source), summary) for source, summary in toy])
    assert writer.network(batch)[0].sum() > 90  # some step takes the improbable side
    assert_finite(writer.network, batch)
