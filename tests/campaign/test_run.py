import json
import shutil

import pytest

from sumbook.cli import main
from sumbook.corpora.identity import KNOWN
from sumbook.experiments.campaign import running
from sumbook.experiments.campaign.planned_run import PlannedRun
from sumbook.experiments.records.record import load_records
from sumbook.experiments.records.verify import verify
from sumbook.papers import get_paper

GREEDY = {"decoding": {"beam": 1}}


def weights(campaign):
    return {record.run.weights for record in load_records(campaign.results)}


def test_real_workers_train_and_go_on_after_a_failure(
    toy_corpus, add_corpus, planned, campaign, tiny, capsys
):
    add_corpus("broken", test=[("a", "b")]).joinpath("test.jsonl.gz").write_bytes(b"\x1f\x8b cut")
    first = campaign(planned(overrides=tiny, tested_on="broken"))
    first.run(["cpu", "cpu"])
    (record,) = load_records(first.results)
    assert record.run.provenance.hardware.endswith("1 thread")
    assert [failed.tested_on for failed in first.failed] == ["broken"]
    assert "Cannot read" in capsys.readouterr().err


def test_one_network_serves_its_decodings_and_abs_plus(started, planned, campaign):
    plan = planned(**GREEDY), planned("abs-plus"), planned()
    first = campaign(*plan)
    first.run(["cpu"])
    assert started == ["abs/seed1", "abs/seed1+beam=1", "abs-plus/seed1"]
    plain, plus = (first.published.current(planned(name)).run for name in ("abs", "abs-plus"))
    assert plus.train_seconds == plain.train_seconds and len(weights(first)) == 1
    assert not first.failed and campaign(*plan).entries() == []


def test_a_run_that_leaves_two_records_publishes_and_replaces_both(
    started, campaign, tmp_path, monkeypatch
):
    reviews = [
        {"text": f"I saw it. It is {word}. We left.", "label": label, "rationales": [[10, 15]]}
        for label, word in enumerate(["awful", "superb"])
    ]
    for corpus in "films", "movie_rationales":
        (folder := tmp_path / "data" / corpus).mkdir()
        for split in "train", "valid", "test":
            (folder / f"{split}.jsonl").write_text("\n".join(map(json.dumps, reviews * 5)))
    monkeypatch.delitem(KNOWN, "movie_rationales")
    quick = {"epochs": 1, "word2vec_size": 8, "word2vec_epochs": 1}

    for trainings, rate in enumerate([0.01, 0.02], 1):
        monkeypatch.setitem(get_paper("denil2014").scales["cpu"], "learning_rate", rate)
        marked = PlannedRun("denil2014", "cpu", "films", "convnet", 1, quick, "movie_rationales")
        (each := campaign(marked)).run(["cpu"])
        assert not each.failed and started == [marked.parent.name] * trainings
        found = {(r.tested_on, r.run.recipe["learning_rate"]) for r in load_records(each.results)}
        assert found == {("films", rate), ("movie_rationales", rate)}


def test_a_run_that_ended_unpublished_is_not_run_again(started, planned, campaign):
    first = campaign(planned())
    first.run(["cpu"])
    shutil.rmtree(first.results)
    campaign(planned()).run(["cpu"])
    assert started == ["abs/seed1"] and len(load_records(first.results)) == 1


def test_a_new_recipe_replaces_the_run_its_decodings_and_the_committed_model(
    started, planned, campaign, recipe
):
    first = campaign(planned(**GREEDY))
    first.run(["cpu"])
    before = weights(first)
    shutil.copytree(first.models.of(first.published.current(planned())), first.weights / "rush2015")

    recipe(learning_rate=0.02)
    second = campaign(planned())
    assert [entry.state for entry in second.entries()] == ["outdated"]
    second.run(["cpu"])
    assert started == ["abs/seed1", "abs/seed1+beam=1"] * 2
    assert len(weights(second) - before) == len(weights(second)) == 1
    assert list(verify(second.results, second.weights))[-1].problems == []


def test_a_new_decoding_rule_scores_the_old_network_and_trains_nothing(
    started, planned, campaign, recipe, monkeypatch
):
    first = campaign(planned(**GREEDY))
    first.run(["cpu"])
    before = weights(first)

    recipe(source_only=True)
    monkeypatch.delattr("sumbook.experiments.runs.summarizing.SummarizerTrainer")
    second = campaign(planned(**GREEDY))
    second.run(["cpu"])
    assert not second.failed and weights(second) == before
    assert [record.run.recipe["source_only"] for record in load_records(second.results)] == [
        True
    ] * 2


def test_a_decoding_elsewhere_retrains_unless_the_weights_are_committed(started, planned, campaign):
    first = campaign(planned())
    first.run(["cpu"])
    record = first.published.current(planned())

    second = campaign(planned(**GREEDY), out="another machine")
    assert [entry.state for entry in second.entries()] == ["model needed", "missing"]
    second.run(["cpu"])
    assert second.published.current(planned()).id == record.id and not second.failed

    shutil.copytree(first.models.of(record), first.weights / "rush2015")
    started.clear()
    campaign(planned(decoding={"beam": 3}), out="a third").run(["cpu"])
    assert started == ["abs/seed1+beam=3"]


def test_nothing_is_trained_for_a_decoding_whose_corpus_is_absent(started, planned, campaign):
    campaign(planned()).run(["cpu"])
    (entry,) = campaign(planned(tested_on="duc2004"), out="elsewhere").entries()
    assert entry.lacks == "the corpus duc2004"


def test_a_failed_run_holds_up_only_what_needs_it(started, planned, campaign, monkeypatch):
    command = running.command

    def failing(planned, *where):
        return ["", "", "", "cite", "x"] if planned.variant == "abs" else command(planned, *where)

    monkeypatch.setattr(running, "command", failing)
    first = campaign(planned(**GREEDY), planned("prefix"))
    first.run(["cpu"])
    assert started == ["abs/seed1", "prefix/seed1"]
    assert [record.run.variant for record in load_records(first.results)] == ["prefix"]


def test_a_field_that_a_record_lacks_counts_at_its_default(started, planned, campaign):
    first = campaign(planned("prefix"))
    first.run(["cpu"])
    record = first.published.current(planned("prefix"))

    def without(name):
        fields = {key: value for key, value in record.run.recipe.items() if key != name}
        return record.model_copy(update={"run": record.run.model_copy(update={"recipe": fields})})

    assert planned("prefix").describes(without("momentum"))
    assert not planned("prefix").describes(without("learning_rate"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("--seed=2", "seed was 1"),
        ("--variant=bow", "encoder was attention"),
        ("--set=dropout=0.5", "dropout was"),
        ("--variant=prefix", "own summarizers alone"),
        ("--set=beam=1", "the training split has changed"),
    ],
)
def test_only_the_very_same_network_is_reused(
    started, add_corpus, toy, tmp_path, capsys, change, message
):
    train = ["train", "rush2015", "--scale=cpu", "--no-test"]
    assert main([*train, f"--out={tmp_path / 'first'}"]) == 0
    add_corpus("toy", train=toy[1:])
    again = [f"--reuse={tmp_path / 'first'}", f"--out={tmp_path / 'second'}"]
    assert main([*train, change, *again]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "second").exists()
