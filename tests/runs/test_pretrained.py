"""With a tiny random T5, so that nothing is downloaded."""

import sys

import pytest
import torch

from sumbook.errors import UserError
from sumbook.experiments.replication import get_replication
from sumbook.experiments.runs import pretrained
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.running import run_job


@pytest.fixture
def tiny_t5(toy):
    transformers = pytest.importorskip("transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    words = ["<pad>", "</s>", "<unk>", *sorted({w for pair in toy for w in " ".join(pair).split()})]
    cutter = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, "<unk>"))
    cutter.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    cutter.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=cutter, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
    )
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(
        vocab_size=len(words), dropout_rate=0.0, decoder_start_token_id=0, **sizes
    )
    torch.manual_seed(0)
    return transformers.T5ForConditionalGeneration(config), tokenizer


def test_fine_tuning_learns_its_rows_and_gives_an_ordinary_record(
    tiny_t5, toy, add_corpus, tmp_path, monkeypatch
):
    add_corpus("toy", train=toy, valid=toy, test=toy)
    monkeypatch.setattr(pretrained, "download", lambda name: tiny_t5)
    overrides = {"examples": 320, "validate_every": 160, "batch_size": 4, "learning_rate": 0.02}
    job = Job.checked(
        "free2026", "t5-small", "cpu", tmp_path / "t5", corpus="toy", overrides=overrides
    )
    record = run_job(job)
    assert record.outputs() == [summary for _, summary in toy]
    assert (record.run.kind, record.run.examples) == ("neural", 320) and job.is_finished()

    model = pretrained.Reference(*tiny_t5, job.recipe).eval()
    rows = model.pieces(job.split("test"))
    for row, loss, count in zip(rows, *model(model.collate(rows))):
        alone = model.network(torch.tensor([row.source]), labels=torch.tensor([row.target])).loss
        torch.testing.assert_close(loss / count, alone)


def test_it_runs_only_when_named_and_says_what_to_install(monkeypatch):
    assert "t5-small" not in get_replication("free2026").systems
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(UserError, match=r"pip install -e '.\[pretrained\]'"):
        pretrained.download("google-t5/t5-small")
