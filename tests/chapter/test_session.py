import pytest
import torch

from sumbook.display.chapter import session
from sumbook.errors import UserError
from sumbook.papers import get_paper


@pytest.fixture
def start(add_corpus, toy, tmp_path):
    add_corpus("mine", train=toy, valid=toy, test=toy)
    usual = {"corpus": "mine", "output_dir": str(tmp_path / "out")}
    return lambda **parameters: session.start("rush2015", usual | parameters)


def test_by_default_every_system_runs_on_the_sample(start):
    jobs = start(corpus="").jobs
    assert [job.variant.name for job in jobs] == get_paper("rush2015").run_by_default
    assert {(job.scale, job.corpus, job.seed) for job in jobs} == {("smoke", "sample", 1)}


def test_each_variant_runs_with_each_seed_but_a_baseline_once(start):
    jobs = start(variants="bow,prefix", seeds="4,5").jobs
    assert [(job.variant.name, job.seed) for job in jobs] == [("bow", 4), ("prefix", 4), ("bow", 5)]
    assert len({job.folder for job in jobs}) == 3


@pytest.mark.parametrize("typed", ["no_unknown=false,beam=7", {"no_unknown": "false", "beam": "7"}])
def test_overrides_reach_the_recipe_and_false_is_false(start, typed):
    (job,) = start(variants="abs", overrides=typed).jobs
    assert job.recipe.no_unknown is False and job.recipe.beam == 7


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"variants": "bow,abz"}, "Did you mean 'abs'"),
        ({"scale": "cpuu"}, "Did you mean 'cpu'"),
        ({"overrides": "baem=1"}, "Did you mean 'beam'"),
        ({"overrides": "beam=wide"}, "beam='wide'"),
        ({"scale": "cpu", "corpus": ""}, r"'gigaword-35k'.*-p fetch true.*SUMBOOK_DATA"),
        ({"device": "cuda"}, "no such GPU"),
        ({"processes": 10**6}, "more than this machine's cores"),
    ],
)
def test_a_mistake_stops_the_chapter_at_the_start(start, monkeypatch, parameters, message):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    with pytest.raises(UserError, match=message):
        start(**parameters)


def test_variants_that_differ_only_after_training_share_a_network(start, trainings):
    chapter = start(variants="prefix,abs-plus,abs,bow", overrides="epochs=1")
    _, plus, plain, bow = chapter.run()
    assert trainings == ["abs-plus, seed 1", "bow, seed 1"]
    assert plus.run.weights == plain.run.weights != bow.run.weights
    assert plain.run.notes == {"precision": "float32"}
    assert plus.run.notes == plain.run.notes | {"tuned_on": "mine/valid"}
    assert plain.run.variant == "abs" and not any(plain.run.recipe["extractive_weights"])


def test_a_sweep_gets_a_folder_for_each_value(start, tmp_path):
    def folder(overrides):
        return start(variants="abs", overrides=overrides).jobs[0].folder

    usual = start(variants="abs").jobs[0].recipe.beam
    assert folder("").name == folder(f"beam={usual}").name == "smoke-mine-abs-seed1"
    assert folder("dropout=0.30,beam=7").name == "smoke-mine-abs-seed1+beam=7+dropout=0.3"
    assert folder("extractive_weights=1,0,0,0") != folder("extractive_weights=0,1,0,0")

    (record,) = start(variants="abs", overrides="epochs=1").run()
    as_before = record.folder.rename(tmp_path / "out/smoke-mine-abs-seed1")
    assert folder("epochs=1") == as_before != folder("epochs=2")


def test_a_finished_run_is_kept_and_a_different_one_is_refused(
    start, trainings, add_corpus, toy, monkeypatch
):
    overrides = {"epochs": 1, "embedding": 4, "hidden": 4, "word2vec_epochs": 0}
    real = {"scale": "cpu", "variants": "abs-plus", "overrides": overrides}
    (first,), (second,) = start(**real).run(), start(**real).run()
    assert first.id == second.id and len(trainings) == 1

    def assert_refused(**changes):
        with pytest.raises(UserError, match="already holds a finished run"):
            start(**real | changes)

    with monkeypatch.context() as patch:
        patch.setitem(get_paper("rush2015").scales["cpu"], "learning_rate", 0.123)
        assert_refused()
    add_corpus("mine", test=toy[:3])
    assert_refused()
    add_corpus("mine", train=toy[:3], test=toy)
    assert_refused()


def test_a_budget_that_is_cut_short_still_gives_a_curve_and_the_run_is_kept(start):
    short = {"scale": "cpu", "variants": "bow", "overrides": "examples=40,batch_size=2,beam=1"}
    (record,) = start(**short).run()
    assert [point.examples for point in record.run.curve] == [10, 20, 30, 40]
    assert "validate_every=10" in record.run.command
    assert all(job.is_kept() for job in start(**short).jobs)


@pytest.mark.parametrize("typed", ["beam=1", "examples=90000", "examples=40,validate_every=40"])
def test_any_other_budget_is_validated_as_it_was_asked(start, typed):
    (job,) = start(scale="cpu", variants="bow", overrides=typed).jobs
    assert job.recipe.validate_every == (40 if "validate" in typed else 35_000)


def test_a_short_run_that_began_with_one_validation_is_kept(start, monkeypatch):
    short = {"scale": "cpu", "variants": "bow", "overrides": "examples=40,beam=1"}
    with monkeypatch.context() as released:
        released.setattr("sumbook.experiments.chapter.session.with_a_curve", lambda job: job)
        (record,) = start(**short).run()
    (job,) = start(**short).jobs
    assert len(record.run.curve) == 1 and job.is_kept()
