import json
from pathlib import Path

import pytest

from sumbook.choices import SCALES
from sumbook.cli import main
from sumbook.display.tables.tuning import tuning_table
from sumbook.errors import UserError
from sumbook.experiments.campaign import tuning
from sumbook.experiments.campaign.planned_run import Published
from sumbook.experiments.campaign.tuning import Search, Trials
from sumbook.experiments.records.record import load_records, read_record
from sumbook.papers import chapters

RATES = [0.002, 0.004, 0.008]
FILE = "rush2015/tuning-cpu.json"
STORED = Path(__file__).with_name("stored")  # as releases wrote them: never regenerate these


def trials_of(chapter, *root):
    return tuning.trials(tuning.rate_searches(chapter, "cpu", *root))


def disagreements(chapter, scale, *root):
    return [line for s in tuning.rate_searches(chapter, scale, *root) if (line := s.disagreement())]


@pytest.fixture
def root(started, recipe, tmp_path):
    recipe(learning_rate=0.004)
    return tmp_path / "results"


@pytest.fixture
def make_up(root):
    """Stores the same losses, one for each of RATES, for every variant of Rush."""

    def store(short, whole=()):
        for trial in trials_of("rush2015", root):
            Search(trial, root).store(trial, None, Published([]))
        search, stages = Trials.read(root / FILE), {}
        for stage, losses in [("trials", dict(zip(RATES, short))), ("finals", dict(whole))]:
            kept = [trial for trial in getattr(search, stage) if trial.rate in losses]
            stages[stage] = [t.model_copy(update={"loss": losses[t.rate]}) for t in kept]
        search.model_copy(update=stages).write(root / FILE)

    return store


@pytest.fixture
def due(campaign, root):
    def names():
        entries = campaign(*trials_of("rush2015", root)).entries()
        return [
            (s.planned.variant, s.planned.recipe.learning_rate, s.planned.recipe.examples)
            for s in entries
        ]

    return names


@pytest.mark.parametrize("chapter", chapters())
def test_the_recipes_follow_every_finished_search(chapter):
    assert [line for scale in SCALES[1:] for line in disagreements(chapter, scale)] == []


@pytest.mark.parametrize("chapter", chapters())
def test_every_variant_gets_the_same_search(chapter):
    searches = {}
    for trial in trials_of(chapter):
        searches.setdefault(trial.variant, []).append((trial.overrides, trial.test))
    first, *others = searches.values()
    assert len({overrides["learning_rate"] for overrides, _ in first}) == 3
    assert not any(test for _, test in first)
    assert all(other == first for other in others)


def test_a_trial_is_stored_and_never_reads_the_test_split(campaign, root, due, tmp_path):
    (tmp_path / "data/toy/test.jsonl.gz").unlink()
    assert "is not run" in tuning_table("rush2015", root=root).caption
    assert len(due()) == 12  # abs-plus trains nothing
    campaign(trials_of("rush2015", root)[0]).run(["cpu"])
    assert Trials.read(root / FILE).trials[0].loss > 0 and not load_records(root)
    assert tuning_table("rush2015", root=root).rows[0]["Short, 0.008"] == "not run"
    assert len(due()) == 11 and disagreements("rush2015", "cpu", root) == []


def test_a_trial_that_diverges_is_stored_as_such(campaign, root, recipe):
    recipe(learning_rate=1e30, clip=None)
    search = campaign(trials_of("rush2015", root)[-13])
    search.run(["cpu"])
    (trial,) = Trials.read(root / FILE).trials
    assert (trial.variant, trial.loss, search.failed) == ("abs", None, [])


@pytest.mark.parametrize(
    ("short", "whole", "chosen"),
    [
        ([5.0, 4.5, 4.6], {}, [0.004]),
        ([5.0, 4.5, 4.49], {}, [0.008, 0.004]),
        ([5.0, 4.5], {}, None),
        ([5.0, 4.5, 4.0], {}, None),
        ([5.0, 4.5, 4.0], {0.008: 3.0}, None),
        ([5.0, 4.5, 4.0], {0.004: 3.0, 0.008: 3.1}, [0.004]),  # quick to learn, and then overfits
        ([5.0, 4.5, 4.0], {0.004: 3.0, 0.008: 2.9}, [0.008]),
        ([5.0, 4.5, 4.0], {0.004: 3.0, 0.008: None}, [0.004]),
        ([5.0, None, None], {0.002: 3.0, 0.004: None}, [0.002]),
        ([None, None, None], {}, []),
    ],
)
def test_only_whole_runs_unseat_the_middle_rate(make_up, root, planned, due, short, whole, chosen):
    make_up(short, whole)
    assert Search(planned(), root).choice() == (chosen and [(rate,) for rate in chosen])
    assert bool(due()) == (chosen is None)
    ignored = chosen is not None and 0.004 not in chosen
    assert len(disagreements("rush2015", "cpu", root)) == 4 * ignored
    notes = " ".join(tuning_table("rush2015", root=root).notes)
    assert ("better still for nnlm, bow, conv, abs." in notes) == (chosen in ([0.002], [0.008]))
    assert ("wrongly for nnlm, bow, conv, abs." in notes) == (chosen == [0.004] and bool(whole))
    assert ("for the rest" in notes) == (chosen is None)


def test_a_search_outlives_its_choice_but_no_other_change(make_up, root, recipe, due):
    make_up([5.0, 4.5, 4.0], {0.004: 3.0, 0.008: 2.9})
    recipe(learning_rate=0.008)
    assert disagreements("rush2015", "cpu", root) == [] and due() == []
    recipe(hidden=9)
    assert due() == [(v, rate, 4) for v in ("nnlm", "bow", "conv", "abs") for rate in RATES]


def test_a_published_run_serves_as_its_rates_final(make_up, root, campaign, planned, due, started):
    make_up([5.0, 4.5, 4.0])
    assert [run for run in due() if run[0] == "abs"] == [("abs", 0.004, 24), ("abs", 0.008, 24)]
    campaign(planned()).run(["cpu"])
    (record,) = load_records(root)
    trials = [trial for trial in trials_of("rush2015", root) if trial.variant == "abs"]
    campaign(*trials).run(["cpu"])
    assert len(started) == 2
    whole = Search(planned(), root).losses(whole=True)
    assert whole[(0.004,)] == round(min(point.valid_loss for point in record.run.curve), 4)
    assert whole[(0.008,)] != whole[(0.004,)]

    again = campaign(*trials)  # the stand-in is fair only if running that final gives its loss
    make_up([5.0, 4.5, 4.0])
    again.published = Published([])
    again.run(["cpu"])
    assert len(started) == 3 and Search(planned(), root).losses(whole=True) == whole


def test_a_winning_final_is_scored_without_training_again(
    make_up, root, campaign, planned, recipe, request, tmp_path
):
    make_up([5.0, 4.5, 4.0], {0.004: 3.0})
    campaign(*(t for t in trials_of("rush2015", root) if t.variant == "abs")).run(["cpu"])
    recipe(learning_rate=0.008)
    trained = request.getfixturevalue("trainings")

    campaign(planned()).run(["cpu"])
    (reused,) = load_records(root)
    assert trained == [] and reused.run.seconds > reused.run.train_seconds
    main([*reused.run.command.split()[1:-1], str(tmp_path / "again")])
    again = read_record(tmp_path / "again")
    assert trained == ["abs, seed 1"]
    assert (again.run.weights, again.splits) == (reused.run.weights, reused.splits)

    campaign(planned(seed=2), planned(overrides={"dropout": 0.05})).run(["cpu"])
    assert trained[1:] == ["abs, seed 2", "abs, seed 1"]


@pytest.mark.parametrize("name", ["rates-format1", "rates-format2", "grid-format1"])
def test_a_search_of_a_released_format_opens_whole(name, tmp_path):
    Trials.read(STORED / f"{name}.json").write(tmp_path / "again.json")
    old, new = (
        json.loads(f.read_text()) for f in (STORED / f"{name}.json", tmp_path / "again.json")
    )
    assert old["format"] == int(name[-1]) and old["trials"]
    assert {key: new[key] for key in old} == old | {"format": 2}


@pytest.mark.parametrize(("text", "message"), [('{"format": 3}', "Upgrade"), ("{", "damaged")])
def test_a_newer_or_damaged_search_is_refused(tmp_path, text, message):
    (tmp_path / "rush2015").mkdir()
    (tmp_path / "rush2015/tuning-cpu.json").write_text(text)
    with pytest.raises(UserError, match=message):
        Trials.read(tmp_path / FILE)
