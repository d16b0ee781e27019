import pytest

from sumbook.campaign import tuning
from sumbook.choices import SCALES
from sumbook.display.tuning import tuning_table
from sumbook.errors import UserError
from sumbook.results.paper import chapters
from sumbook.results.record import load_records
from sumbook.results.tuning import read_search, write_search


@pytest.mark.parametrize("chapter", chapters())
def test_the_recipes_follow_every_complete_search(chapter):
    assert [line for scale in SCALES[1:] for line in tuning.disagreements(chapter, scale)] == []


@pytest.mark.parametrize("chapter", chapters())
def test_every_variant_gets_the_same_search(chapter):
    searches = {}
    for trial in tuning.trials(chapter, "cpu"):
        searches.setdefault(trial.variant, []).append((trial.overrides, trial.test))
    first, *others = searches.values()
    assert len(first) == 3 and not any(test for _, test in first)
    assert all(other == first for other in others)


def test_a_search_is_stored_and_then_binds_the_recipes(started, campaign, recipe, tmp_path):
    root = tmp_path / "results"
    recipe(learning_rate=0.004)
    (tmp_path / "data/toy/test.jsonl.gz").unlink()
    assert "is not run" in tuning_table("rush2015", root=root).caption
    trials = tuning.trials("rush2015", "cpu", root)
    campaign(trials[0]).run(["cpu"])
    assert read_search("rush2015", "cpu", root).trials[0].loss > 0 and not load_records(root)
    assert tuning_table("rush2015", root=root).rows[0]["Rate 0.008"] == "not run"
    assert tuning.disagreements("rush2015", "cpu", root) == []

    for trial in trials:
        tuning.store(trial, None, root)
    search = read_search("rush2015", "cpu", root)
    losses = {0.002: 5.0, 0.004: 4.5, 0.008: 4.0}
    made_up = [trial.model_copy(update={"loss": losses[trial.rate]}) for trial in search.trials]
    write_search(search.model_copy(update={"trials": made_up}), root)
    assert len(tuning.disagreements("rush2015", "cpu", root)) == 4  # abs-plus trains nothing
    assert "better still for: nnlm, bow, conv, abs." in tuning_table("rush2015", root=root).notes[1]

    recipe(learning_rate=0.008)
    assert tuning.disagreements("rush2015", "cpu", root) == []
    assert campaign(*tuning.trials("rush2015", "cpu", root)).steps() == []
    recipe(hidden=9)
    assert len(campaign(*tuning.trials("rush2015", "cpu", root)).steps()) == 12


@pytest.mark.parametrize(
    ("losses", "expected"),
    [
        ([5.0, 4.5, 4.0], True),
        ([4.0, 4.5, None], True),
        ([5.0, 4.5, 4.49], False),
        ([5.0, 4.5, None], False),
        ([None, None, None], False),
        ([4.0, 4.5], False),
    ],
)
def test_a_search_is_open_ended_if_an_outer_rate_is_clearly_best(losses, expected):
    assert tuning.is_open_ended(dict(zip([1, 2, 4], losses)), [1, 2, 4]) is expected


@pytest.mark.parametrize(("text", "message"), [('{"format": 2}', "Upgrade"), ("{", "damaged")])
def test_a_newer_or_damaged_search_is_refused(tmp_path, text, message):
    (tmp_path / "rush2015").mkdir()
    (tmp_path / "rush2015/tuning-cpu.json").write_text(text)
    with pytest.raises(UserError, match=message):
        read_search("rush2015", "cpu", tmp_path)
