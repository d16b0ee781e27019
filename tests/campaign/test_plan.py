from statistics import mean

import pytest

from sumbook.cli import main
from sumbook.experiments.campaign.costs import START, Costs
from sumbook.experiments.campaign.plan import Step, matching, within
from sumbook.experiments.campaign.tasks import Published, Task
from sumbook.experiments.campaign.wanted import wanted
from sumbook.experiments.records.record import load_records
from sumbook.experiments.verdicts.claims import verdicts
from sumbook.papers import chapters, get_paper
from sumbook.paths import RESULTS


@pytest.fixture(scope="module")
def tasks():
    return wanted("cpu")


@pytest.fixture(scope="module")
def records():
    return load_records()


def test_every_variant_is_wanted_and_claims_get_three_seeds(tasks):
    names = {task.name for task in tasks}
    for paper in map(get_paper, chapters()):
        planned = {task.variant for task in tasks if task.chapter == paper.chapter}
        assert planned >= set(paper.variants_and_baselines)
    assert names >= {
        "rush2015/cpu/gigaword-35k/abs/seed3+beam=1",
        "rush2015/cpu/gigaword-35k/abs-plus/seed3-on-duc2004",
        "nallapati2016/cpu/reuters21578/words-lvt2k+sentences=5/seed3",
        "nallapati2016/cpu/cnndm-25k/words-lvt2k-temp-att/seed3",
        "lopyrev2015/cpu/gigaword-35k/simple+dropout=0.0/seed3",
        "denil2014/paper/imdb/convnet/seed3-on-movie_rationales",
    }
    assert not any(task.seed > 1 for task in tasks if task.is_baseline)


@pytest.mark.parametrize("chapter", chapters())
def test_a_verdict_lacks_runs_only_where_the_campaign_has_some_left(chapter, tasks, records):
    """The table of claims names the campaign as the command that runs what a claim needs."""
    published, paper = Published(records), get_paper(chapter)
    left = {t.corpus for t in tasks if t.chapter == chapter and not published.current(t)}
    found = verdicts(paper, records, paper.only_scale or "cpu")
    assert {v.corpus for v in found if any(o.missing for o in v.outcomes)} <= left


def test_the_order_is_one_seed_then_more_then_learning_curves(tasks):
    stages = [("train_rows" in task.overrides, task.seed) for task in tasks]
    assert stages == sorted(stages) and stages[-1] == (True, 1)
    names = [task.name for task in tasks]
    assert all(names.index(t.parent.name) < names.index(t.name) for t in tasks if t.parent)


def test_the_papers_scale_takes_the_full_corpora():
    corpora = {task.corpus for task in wanted("paper")}
    assert corpora == {"gigaword", "cnndm", "reuters21578", "imdb"}


def test_a_task_is_named_as_its_record_is_placed(records):
    for name, record in Published(records).records.items():
        assert RESULTS / name == record.folder


def test_the_results_will_fit_their_allowance_once_every_cpu_run_is_in(tasks, records):
    """A missing record counts as the largest of those most like it."""

    def size(folder):
        return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())

    def likeness(one, other):
        fields = ("tested_on", "corpus", "chapter", "variant")
        same = [getattr(one, name) == getattr(other, name) for name in fields]
        return get_paper(one.chapter).task == get_paper(other.chapter).task, *same

    # Beside Gigaword's 3,951 scored rows, these have 1,500, and 5,490 with much longer summaries.
    factors = {"reuters21578": 0.4, "cnndm-25k": 2}
    sizes = [(Task.of(record), size(record.folder)) for record in records]
    total, have = size(RESULTS), Published(records).records
    for task in (task for task in tasks if task.name not in have):
        other, expected = max(sizes, key=lambda known: (likeness(task, known[0]), known[1]))
        total += expected * factors.get(task.corpus, 1) / factors.get(other.corpus, 1)
    assert total < 15 * 2**20, f"{total / 2**20:.1f} MiB"


def test_an_estimate_scales_a_record_by_its_examples(records):
    same = [r for r in records if Task.of(r).name.startswith("rush2015/cpu/gigaword-35k/bow/seed")]
    run = same[0].run
    as_run = {name: value for name, value in run.recipe.items() if name != "encoder"}
    short = Task("rush2015", "cpu", run.corpus, "bow", overrides=as_run | {"examples": 1000})
    assert Costs(same[:1]).seconds(short) == pytest.approx(
        START + run.seconds * 1000 / run.examples
    )
    assert Costs([]).seconds(short) is None
    larger = Task("rush2015", "paper", "gigaword", "bow")
    assert Costs(same).seconds(larger) > 100 * mean(record.run.seconds for record in same)


def test_a_time_limit_takes_what_fits_and_no_orphans(task):
    costs = [
        (task("conv"), 9),
        (task("conv", decoding={"beam": 1}), 1),
        (task(), 4),
        (task(decoding={"beam": 1}), 2),
        (task("bow"), 5),
    ]
    seconds = {each.name: 60 * minutes for each, minutes in costs}
    steps = [Step(each, "missing") for each, _ in costs]
    assert within(6, steps, lambda each: seconds[each.name], 1) == steps[2:4]
    assert within(5, steps, lambda each: seconds[each.name], 2) == [steps[2], steps[4]]


def test_a_pattern_matches_a_name_or_a_purpose(tasks):
    assert {t.variant for t in matching(tasks, ["rush*/bow/", "ras-lstm/"])} == {"bow", "ras-lstm"}
    assert all("train_rows" in task.overrides for task in matching(tasks, ["learning curve"]))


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
