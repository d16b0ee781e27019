"""With stand-ins for the entailment model, so that nothing is downloaded."""

import sys

import pytest
import torch

import sumbook
from sumbook.errors import UserError
from sumbook.experiments.records.publish import published_path
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs import hub, scoring
from sumbook.experiments.runs.evaluate import evaluate


@pytest.fixture
def judged(monkeypatch):
    """A judge that finds everything contradicted. Gives the summaries of each call."""
    calls = []

    def judge(sources, summaries, device):
        calls.append(summaries)
        return [True] * len(sources)

    monkeypatch.setattr(scoring, "contradicted", judge)
    return calls


def test_judging_adds_two_measures_and_changes_nothing_else(trained, judged, tmp_path):
    plain = evaluate(trained(), "sample", tmp_path / "plain")
    record = evaluate(trained(), "sample", tmp_path / "judged", settings={"judged_rows": "7"})
    scores = dict(record.scores["test"])
    assert scores.pop("contradicted").score == 100 and scores.pop("unsupported")
    assert scores == plain.scores["test"] and "judged_rows" not in plain.run.recipe
    (summaries,) = judged
    assert len(summaries) == 7 and set(summaries) <= set(record.outputs())
    assert published_path(record).name == "seed1+judged_rows=7"


def test_the_references_are_judged_as_a_baseline(add_corpus, judged, tmp_path):
    rows = [("Rain fell in Italy", "Floods in Italy"), ("Shares rose in Tokyo", "Tokyo shares")]
    add_corpus("mine", train=rows, valid=rows, test=rows)
    options = {"variant": "reference", "corpus": "mine", "overrides": {"judged_rows": 9}}
    sumbook.train("free2026", tmp_path / "run", **options)
    scores = read_record(tmp_path / "run").scores["test"]
    assert (scores["rouge1"].score, scores["unsupported"].score) == (100, 50)
    assert judged == [[summary for _, summary in rows]]


def test_without_the_extra_it_says_what_to_install(trained, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(UserError, match=r"\[pretrained\]"):
        evaluate(trained(), "sample", tmp_path / "run", settings={"judged_rows": 5})


def test_batches_give_each_pair_the_label_that_it_has_alone(toy, monkeypatch):
    transformers = pytest.importorskip("transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    words = [
        "<s>",
        "<pad>",
        "</s>",
        "?",
        *sorted({w for row in toy for w in " ".join(row).split()}),
    ]
    cutter = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, "?"))
    cutter.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    cutter.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=cutter, pad_token="<pad>", eos_token="</s>", model_max_length=60
    )
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
    config = transformers.BartConfig(
        vocab_size=len(words),
        d_model=16,
        init_std=1.0,
        id2label={0: "neutral", 1: "contradiction", 2: "entailment"},
        label2id={"neutral": 0, "contradiction": 1, "entailment": 2},
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
    )
    torch.manual_seed(0)
    judge = transformers.BartForSequenceClassification(config).eval()
    monkeypatch.setattr(hub, "download", lambda name, task: (judge, tokenizer))

    pairs = [(source, summary) for source, _ in toy for _, summary in toy] * 2
    logits = torch.cat([judge(**tokenizer(*pair, return_tensors="pt")).logits for pair in pairs])
    judge.classification_head.out_proj.bias.data -= logits.mean(dim=0)  # so that labels vary
    alone = ((logits - logits.mean(dim=0)).argmax(dim=-1) == 1).tolist()
    assert hub.contradicted(*zip(*pairs)) == alone and any(alone) and not all(alone)
