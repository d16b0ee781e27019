from dataclasses import replace

import pytest

from sumbook.cli import main
from sumbook.experiments.campaign.all_runs import all_runs
from sumbook.experiments.campaign.planned_run import PlannedRun, Published
from sumbook.experiments.campaign.remaining import Costs, RemainingRun, matching, timed_on, within
from sumbook.experiments.records.provenance import describe_hardware
from sumbook.experiments.records.record import load_records, read_record
from sumbook.experiments.records.systems import group
from sumbook.experiments.replication import get_replication
from sumbook.experiments.verdicts.claims import verdicts
from sumbook.papers import chapters
from sumbook.paths import RESULTS


@pytest.fixture(scope="module")
def plan():
    return all_runs("cpu")


@pytest.fixture(scope="module")
def records():
    return load_records()


def test_every_variant_is_wanted_and_claims_get_three_seeds(plan):
    names = {planned.name for planned in plan}
    for paper in map(get_replication, chapters()):
        planned = {planned.variant for planned in plan if planned.chapter == paper.chapter}
        assert planned >= set(paper.run_by_default)
    assert names >= {
        "rush2015/cpu/gigaword-35k/abs/seed3+beam=1",
        "rush2015/cpu/gigaword-35k/abs-plus/seed3-on-duc2004",
        "nallapati2016/cpu/reuters21578/words-lvt2k+sentences=5/seed3",
        "nallapati2016/cpu/cnndm-ptb/words-lvt2k-temp-att+epochs=3/seed1+no_repeat=3",
        "lopyrev2015/cpu/gigaword-35k/simple+dropout=0.0/seed3",
        "denil2014/paper/imdb/convnet/seed3-on-movie_rationales",
    }
    assert "nallapati2016/cpu/cnndm-ptb/words/seed1" not in names  # it is no twin of words-lvt2k
    assert not any(planned.seed > 1 for planned in plan if planned.is_baseline)


@pytest.mark.parametrize("chapter", chapters())
def test_a_verdict_lacks_runs_only_where_the_campaign_has_some_left(chapter, plan, records):
    """The table of claims names the campaign as the command that runs what a claim needs."""
    published, paper = Published(records), get_replication(chapter)
    left = {t.corpus for t in plan if t.chapter == chapter and not published.current(t)}
    found = verdicts(paper, records, paper.only_scale or "cpu")
    assert {v.corpus for v in found if any(o.missing for o in v.outcomes)} <= left


def test_the_order_is_one_seed_then_more_then_learning_curves(plan):
    stages = [("train_rows" in planned.overrides, planned.seed) for planned in plan]
    assert stages == sorted(stages) and stages[-1] == (True, 1)
    names = [planned.name for planned in plan]
    assert all(names.index(t.parent.name) < names.index(t.name) for t in plan if t.parent)


def test_the_papers_scale_takes_the_full_corpora():
    corpora = {planned.corpus for planned in all_runs("paper")}
    assert corpora == {"gigaword", "highlights", "cnndm", "reuters21578", "imdb"}


def test_a_planned_run_is_named_as_its_record_is_placed(records):
    for name, record in Published(records).records.items():
        assert RESULTS / name == record.folder


def test_a_seed_run_today_would_join_each_published_system(records):
    for record in records:
        planned, run = PlannedRun.of(record), record.run
        if not run.trained:
            today = planned.recipe.model_dump(mode="json", exclude={"start_from"})
            again = run.model_copy(update={"seed": 99, "recipe": today | run.recipe})
            assert len(group([record, record.model_copy(update={"run": again})])) == 1, planned.name


def test_an_estimate_is_the_time_of_like_runs_and_there_is_none_without_them(records):
    lstm = PlannedRun("chopra2016", "cpu", "gigaword-35k", "ras-lstm", seed=4)
    seeds = RESULTS.glob("chopra2016/cpu/gigaword-35k/ras-lstm/seed?")
    middle = sorted(read_record(folder).run.seconds for folder in seeds)[1]
    costs = Costs(records)
    assert costs.seconds(lstm) == pytest.approx(middle)
    tenth = replace(lstm, overrides={"examples": lstm.recipe.examples // 10})
    assert costs.seconds(tenth) == pytest.approx(middle / 10)
    for change in ({"scale": "gpu"}, {"corpus": "cnndm"}, {"tested_on": "wikinews"}):
        assert costs.seconds(replace(lstm, **change)) is None


def test_a_second_pass_is_estimated_from_the_whole_run_and_not_from_a_short_timing(records):
    once = PlannedRun("nallapati2016", "cpu", "highlights", "words-lvt2k")
    costs = Costs([r for r in records if "epochs" not in r.run.overrides])
    assert costs.seconds(replace(once, overrides={"epochs": 2})) == 2 * costs.seconds(once)


def test_a_device_has_only_its_own_times(records, monkeypatch):
    monkeypatch.setattr("torch.cuda.get_device_name", {"cuda:0": "T4", "cuda:1": "H100"}.get)

    def on(hardware):
        run = records[0].run
        origin = run.provenance.model_copy(update={"hardware": hardware})
        return records[0].model_copy(update={"run": run.model_copy(update={"provenance": origin})})

    here, gpu = on(describe_hardware("cpu")), on("T4")
    timed = [here, on("Another processor, 1 thread"), gpu]
    found = [timed_on(device, timed) for device in ("cpu", "cuda:0", "cuda:1", "mps")]
    assert found == [[here], [gpu], [], []]


def test_a_time_limit_takes_what_fits_and_no_orphans(planned):
    costs = [
        (planned("conv"), 9),
        (planned("conv", decoding={"beam": 1}), 1),
        (planned(), 4),
        (planned(decoding={"beam": 1}), 2),
        (planned("bow"), 5),
    ]
    seconds = {each.name: 60 * minutes for each, minutes in costs}
    entries = [RemainingRun(each, "missing") for each, _ in costs]
    assert within(6, entries, lambda each: seconds[each.name], 1) == entries[2:4]
    assert within(5, entries, lambda each: seconds[each.name], 2) == [entries[2], entries[4]]


def test_a_pattern_matches_a_name_or_a_purpose(plan):
    assert {t.variant for t in matching(plan, ["rush*/bow/", "ras-lstm/"])} == {"bow", "ras-lstm"}
    assert all("train_rows" in planned.overrides for planned in matching(plan, ["learning curve"]))


def test_a_dry_run_says_what_it_must_skip_and_writes_nothing(add_corpus, tmp_path, capsys):
    words = ["--scale", "paper", "--chapter", "lopyrev2015", "--out", str(tmp_path / "out")]
    assert main(["campaign", *words, "--dry-run", "--device", "cpu"]) == 0
    assert "Skipped for want of the corpus gigaword: " in capsys.readouterr().out
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--scale", "smoke"], "not a result"),
        (["--chapter", "rush"], "Did you mean 'rush2015'"),
        (["--minutes", "nan"], "more than 0"),
        (["--chapter", "denil2014", "--only", "abs"], "No run matches abs"),
    ],
)
def test_a_mistake_is_named(words, message, capsys):
    assert main(["campaign", "--dry-run", *words]) == 2
    assert message in capsys.readouterr().err
