import math

import pytest

import sumbook
from sumbook.corpora.store import load_split
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.writer import Writer


def test_the_seed_fixes_the_weights(tmp_path, brief):
    """With every source of chance: word2vec, dropout, feedback and the order of the batches."""
    overrides = brief | {"dropout": 0.2, "feedback": 0.2, "word2vec_epochs": 1}

    def weights(folder, seed):
        sumbook.train("lopyrev2015", folder, seed=seed, device="cpu", overrides=overrides)
        return read_record(folder).run.weights

    assert weights(tmp_path / "a", 1) == weights(tmp_path / "b", 1) != weights(tmp_path / "c", 2)


@pytest.mark.parametrize(
    ("chapter", "variant"),
    [
        ("rush2015", "abs-plus"),
        ("chopra2016", "ras-lstm"),
        ("nallapati2016", "feats-lvt2k-ptr"),
        ("nallapati2016", "words-lvt2k-exp"),
        ("lopyrev2015", "simple"),
    ],
)
def test_a_records_figures_are_those_of_the_saved_model(trained, brief, chapter, variant):
    folder = trained(chapter, variant)
    record, writer = read_record(folder), Writer.load(folder, "cpu")
    rows = load_split("sample", "test").rows[: brief["test_rows"]]
    assert (
        sumbook.summarize([row["source"] for row in rows], folder, tokens=True) == record.outputs()
    )

    pairs = [writer.pair(writer.read(row["source"]), row["targets"][0]) for row in rows]
    losses, tokens = writer.network(writer.collate(pairs))
    perplexity = math.exp(losses.sum().item() / tokens.sum().item())
    assert record.scores["test"]["perplexity"].score == pytest.approx(perplexity, rel=1e-4)

    best = min(point.valid_loss for point in record.run.curve)
    assert record.scores["valid"]["perplexity"].score == pytest.approx(math.exp(best), rel=0.01)
    assert record.run.examples == brief["examples"]
    assert ("pointer_use" in record.scores["test"]) == variant.endswith("ptr")
    assert ("bleu" in record.run.curve[-1].model_extra) == (chapter == "lopyrev2015")


def test_a_language_model_has_a_perplexity_and_no_summaries(trained):
    record = read_record(trained(variant="nnlm"))
    assert list(record.scores["test"]) == ["perplexity"] and record.outputs() is None


def test_a_record_names_the_precision_of_its_training(trained):
    assert read_record(trained()).run.notes["precision"] == "float32"


def test_shuffled_validation_rows_come_from_the_whole_split(add_corpus, toy, tmp_path):
    add_corpus("mine", train=toy, valid=[(f"story {n}", "a") for n in range(200)], test=toy)

    def rows(seed):
        overrides = {"valid_rows": 40, "shuffle_valid": True}
        options = {"corpus": "mine", "seed": seed, "overrides": overrides}
        job = Job.checked("rush2015", "abs", "cpu", tmp_path / "run", **options)
        return [int(row["source"].split()[1]) for row in job.split("valid").rows]

    assert rows(1) == rows(2) and len(set(rows(1))) == 40
    assert {n // 50 for n in rows(1)} == {0, 1, 2, 3}


def test_sorting_by_summary_reaches_the_batches(brief, tmp_path):
    def weights(sort):
        settings = brief | {"max_source_words": 5, "sort_by_summary": sort}
        sumbook.train("rush2015", tmp_path / str(sort), device="cpu", overrides=settings)
        return read_record(tmp_path / str(sort)).run.weights

    assert weights(True) != weights(False)
