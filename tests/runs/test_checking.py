"""A reader's model is checked before it trains, and the usual ideas have room."""

import pytest
import torch

import sumbook
from sumbook.cli import main
from sumbook.errors import UserError
from sumbook.experiments.records.publish import objections
from sumbook.experiments.records.record import RECORD, read_record
from sumbook.experiments.runs import checking
from sumbook.papers import chapters, get_paper
from sumbook.training.state import tensors_of

IDEAS = """
import torch
from torch import nn
from sumbook.nn.interface import Decoder, Memory, Readout
from sumbook.papers import denil2014, nallapati2016
from sumbook.papers.word_tables import Tables
from sumbook.search.beam import BeamSearch


class Recipe(nallapati2016.Recipe):
    slip: str = ""


class Words(nn.Module):
    def forward(self, x, source):
        return Memory(x, x, source.mask)


class Transformer(Decoder):
    def __init__(self, embedding, D, slip):
        super().__init__()
        self.embedding, self.width, self.slip = embedding, D, slip
        self.layer = nn.TransformerDecoderLayer(D, 2, D, batch_first=True)
        self.gate = nn.Parameter(torch.zeros(1))  # which hides every slip at the start

    def start(self, memory):
        return (memory.mask.new_zeros(len(memory.mask), 0, dtype=torch.long),)

    def forward(self, previous, memory, state):
        slip, ids = self.slip, torch.cat([state[0], previous], 1)
        y, causal = self.embedding(ids), torch.ones(2 * ids.shape[1:], dtype=bool).triu(1)
        unmasked = slip == "future" or (slip == "future in training" and self.training)
        padding = None if slip == "padding" else ~memory.mask
        h = self.layer(y, memory.values, None if unmasked else causal, None, None, padding)
        h = h - h.mean(dim=0) / 2 if slip == "batch" else h
        h = nn.functional.dropout(h, 0.1) if slip == "noise" else h
        features = (y + self.gate * h)[:, -previous.shape[1] :]
        return Readout(features, None, state if slip == "state" else (ids,))


def transformer(recipe: Recipe, vocabulary):
    tables = Tables(recipe, vocabulary)
    return tables.assemble(Words(), Transformer(tables.target(), recipe.embedding, recipe.slip))


class Unmasked(denil2014.ConvLevel):
    def forward(self, x, lengths):
        return super().forward(x, lengths) + x.mean(dim=(1, 2))[:, None]


def classifier(recipe, vocabulary):
    model = denil2014.build(recipe, vocabulary)
    model.document.__class__ = Unmasked
    return model


def smoothed(recipe, vocabulary):
    model = nallapati2016.build(recipe, vocabulary)

    def smoothing(out, memory, target):
        log_p = model.output(out.features).log_softmax(-1)
        return 0.1 * (log_p.gather(-1, target[..., None])[..., 0] - log_p.mean(-1))

    model.extra_loss = smoothing
    return model


class Short(BeamSearch):
    def run(self, step, state):
        return [[best._replace(words=best.words[:1])] for best, *_ in super().run(step, state)]


class Silent(BeamSearch):
    def run(self, step, state):
        return []


def short(recipe, vocabulary):
    model = nallapati2016.build(recipe, vocabulary)
    model.search = Short
    return model
"""


@pytest.fixture(autouse=True)
def ideas(tmp_path, monkeypatch):
    (tmp_path / "ideas.py").write_text(IDEAS)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("chapter", chapters())
def test_each_of_the_book_s_models_passes(chapter, capsys):
    for variant in get_paper(chapter).variants:
        sumbook.check(chapter, variant)
        assert capsys.readouterr().out == f"{variant} passes every check.\n"


@pytest.mark.parametrize(
    ("slip", "rule"),
    [
        ("future", checking.FUTURE),
        ("future in training", checking.FUTURE),
        ("padding", checking.PADDING),
        ("batch", checking.BATCH_MATES),
        ("state", checking.STEPPING),
        ("noise", checking.RANDOM),
    ],
    ids=lambda text: text[:18],
)
def test_a_failure_names_the_rule_that_broke_and_no_other(slip, rule):
    with pytest.raises(UserError) as refusal:
        sumbook.check("nallapati2016", "ideas.py:transformer", overrides={"slip": slip})
    assert str(refusal.value).splitlines()[1:] == [f"- {rule}"]


def test_a_sound_model_trains_and_one_that_sees_the_future_does_not(brief, tmp_path, capsys):
    variant = "words-lvt2k+ideas.py:transformer"
    sumbook.train("nallapati2016", "sound", variant=variant, overrides=brief)
    command = ["train", "nallapati2016", "--variant", variant, "--set", "slip=future", "--out", "r"]
    assert main(command) == 2 and "reads later words" in capsys.readouterr().err
    assert (tmp_path / "sound" / RECORD).exists() and not list(tmp_path.glob("r/**/*.*"))


def test_a_classifier_is_checked_too(brief):
    with pytest.raises(UserError, match="Padding changes"):
        sumbook.train("denil2014", "r", variant="ideas.py:classifier", overrides=brief)


def test_the_check_leaves_the_model_and_the_random_numbers_alone(untrained):
    writer = untrained("nallapati2016", "words-lvt2k-ptr", dropout=0.3, calibrate_shortlist=True)
    network, drawn = writer.network.train(), torch.get_rng_state()
    before = {name: tensor.clone() for name, tensor in tensors_of(network).items()}
    checking.require_sound(network, writer.recipe, "it")
    torch.testing.assert_close(tensors_of(network), before, rtol=0, atol=0)
    assert network.training and torch.equal(torch.get_rng_state(), drawn)


@pytest.mark.parametrize("base", ["words-lvt2k", "words-lvt2k-ptr"])
def test_a_loss_with_logits_of_its_own_trains_as_with_no_shortlist(brief, tmp_path, base):
    def train(out, **settings):
        variant, settings = f"{base}+ideas.py:smoothed", brief | settings
        sumbook.train("nallapati2016", out, variant=variant, overrides=settings)
        return read_record(tmp_path / out).run

    listed, whole = train("listed", shortlist=20), train("whole", shortlist=None)
    assert listed.weights == whole.weights
    assert "no shortlist" in listed.notes["departures"][0] and "departures" not in whole.notes


def test_a_search_in_build_writes_the_run_s_summaries(brief, tmp_path):
    sumbook.train("nallapati2016", "r", variant="ideas.py:short", overrides=brief)
    assert {len(line.split()) for line in read_record(tmp_path / "r").outputs()} == {1}


def test_a_search_on_a_trained_model_gets_a_record_of_its_own(trained, tmp_path, capsys):
    def evaluate(search, out):
        command = ["evaluate", str(trained()), "--corpus", "sample", "--out", out]
        return main([*command, "--search", search])

    assert evaluate("ideas.py:Short", "r") == 0
    record = read_record(tmp_path / "r")
    assert {len(line.split()) for line in record.outputs()} == {1}
    assert record.run.command.endswith("--search ideas:Short")
    assert (tmp_path / "r/code/ideas.py").read_text() == IDEAS
    assert any("its search" in reason for reason in objections(record))

    (tmp_path / "ideas.py").write_text(IDEAS.replace("words[:1]", "words[:2]"))
    assert evaluate("ideas.py:Short", "edited") == 0
    results = sumbook.load_results(tmp_path).query("source == 'yours'")
    assert results["system"].nunique() == results["search"].nunique() == 2
    assert main(["compare", "r", "edited"]) == 0

    for wrong, why in [("Silent", "1 to 1 hypotheses"), ("short", "subclass of")]:
        assert evaluate(f"ideas.py:{wrong}", wrong) == 2 and why in capsys.readouterr().err


@pytest.mark.gpu
@pytest.mark.parametrize("plain", ["0", "1"])
def test_smoothing_and_sampling_run_on_a_gpu(brief, monkeypatch, plain):
    monkeypatch.setenv("SUMBOOK_PLAIN", plain)
    settings = brief | {"label_smoothing": 0.1, "top_p": 0.9, "precision": "auto", "feedback": 0.1}
    scores = sumbook.train("nallapati2016", "r", device="cuda", overrides=settings)
    assert 1 < scores["valid"]["perplexity"]["score"] < 10_000
