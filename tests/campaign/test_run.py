import shutil

from sumbook.experiments.campaign import run as running
from sumbook.experiments.records.record import load_records
from sumbook.experiments.records.verify import verify

GREEDY = {"decoding": {"beam": 1}}


def weights(campaign):
    return {record.run.weights for record in load_records(campaign.results)}


def test_real_workers_train_through_papermill_and_go_on_after_a_failure(
    toy_corpus, add_corpus, task, campaign, tiny, capsys
):
    add_corpus("broken", test=[("a", "b")]).joinpath("test.jsonl.gz").write_text("no gzip")
    first = campaign(task(overrides=tiny, tested_on="broken"))
    first.run(["cpu", "cpu"])
    (record,) = load_records(first.results)
    assert record.run.provenance.hardware.endswith("1 thread")
    assert list(first.out.rglob("out.ipynb"))
    assert [failed.tested_on for failed in first.failed] == ["broken"]
    assert "Cannot read" in capsys.readouterr().err


def test_one_network_serves_its_decodings_and_abs_plus(started, task, campaign):
    tasks = task(**GREEDY), task("abs-plus"), task()
    first = campaign(*tasks)
    first.run(["cpu"])
    assert started == ["abs/seed1", "abs/seed1+beam=1", "abs-plus/seed1"]
    plain, plus = (first.published.current(task(name)).run for name in ("abs", "abs-plus"))
    assert plus.train_seconds == plain.train_seconds and len(weights(first)) == 1
    assert not first.failed and campaign(*tasks).steps() == []


def test_a_run_that_ended_unpublished_is_not_run_again(started, task, campaign):
    first = campaign(task())
    first.run(["cpu"])
    shutil.rmtree(first.results)
    campaign(task()).run(["cpu"])
    assert started == ["abs/seed1"] and len(load_records(first.results)) == 1


def test_a_new_recipe_replaces_the_run_its_decodings_and_the_committed_model(
    started, task, campaign, recipe
):
    first = campaign(task(**GREEDY))
    first.run(["cpu"])
    before = weights(first)
    shutil.copytree(first.models.of(first.published.current(task())), first.weights / "rush2015")

    recipe(learning_rate=0.02)
    second = campaign(task())
    assert [step.state for step in second.steps()] == ["outdated"]
    second.run(["cpu"])
    assert started == ["abs/seed1", "abs/seed1+beam=1"] * 2
    assert len(weights(second) - before) == len(weights(second)) == 1
    assert list(verify(second.results, second.weights))[-1].problems == []


def test_a_new_decoding_rule_scores_the_old_network_and_trains_nothing(
    started, task, campaign, recipe, monkeypatch
):
    first = campaign(task(**GREEDY))
    first.run(["cpu"])
    before = weights(first)

    recipe(source_only=True)
    monkeypatch.delattr("sumbook.experiments.runs.summarizing.train_summarizer")
    second = campaign(task(**GREEDY))
    second.run(["cpu"])
    assert not second.failed and weights(second) == before
    assert [record.run.recipe["source_only"] for record in load_records(second.results)] == [
        True
    ] * 2


def test_a_decoding_elsewhere_retrains_unless_the_weights_are_committed(started, task, campaign):
    first = campaign(task())
    first.run(["cpu"])
    record = first.published.current(task())

    second = campaign(task(**GREEDY), out="another machine")
    assert [step.state for step in second.steps()] == ["model needed", "missing"]
    second.run(["cpu"])
    assert second.published.current(task()).id == record.id and not second.failed

    shutil.copytree(first.models.of(record), first.weights / "rush2015")
    started.clear()
    campaign(task(decoding={"beam": 3}), out="a third").run(["cpu"])
    assert started == ["abs/seed1+beam=3"]


def test_nothing_is_trained_for_a_decoding_whose_corpus_is_absent(started, task, campaign):
    campaign(task()).run(["cpu"])
    (step,) = campaign(task(tested_on="duc2004"), out="elsewhere").steps()
    assert step.lacks == "the corpus duc2004"


def test_a_failed_run_holds_up_only_what_needs_it(started, task, campaign, monkeypatch):
    command = running.command

    def failing(task, *where):
        return ["", "", "", "cite", "x"] if task.variant == "abs" else command(task, *where)

    monkeypatch.setattr(running, "command", failing)
    first = campaign(task(**GREEDY), task("prefix"))
    first.run(["cpu"])
    assert started == ["abs/seed1", "prefix/seed1"]
    assert [record.run.variant for record in load_records(first.results)] == ["prefix"]


def test_a_field_that_a_record_lacks_counts_at_its_default(started, task, campaign):
    first = campaign(task("prefix"))
    first.run(["cpu"])
    record = first.published.current(task("prefix"))

    def without(name):
        fields = {key: value for key, value in record.run.recipe.items() if key != name}
        return record.model_copy(update={"run": record.run.model_copy(update={"recipe": fields})})

    assert task("prefix").describes(without("momentum"))
    assert not task("prefix").describes(without("learning_rate"))
