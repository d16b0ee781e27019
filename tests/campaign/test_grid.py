import pytest

from sumbook.display.tables.tuning import grid_table
from sumbook.experiments.campaign import tuning
from sumbook.experiments.campaign.all_runs import all_runs
from sumbook.experiments.campaign.tuning import Search, Trials, grid_searches
from sumbook.experiments.records.record import load_records
from sumbook.experiments.replication import get_replication
from sumbook.papers import chapters
from sumbook.search.settings import SearchSettings


@pytest.fixture(scope="module")
def second_arm():
    return [planned for planned in all_runs("cpu") if planned.corpus == "highlights"]


@pytest.fixture
def on_toy(started, monkeypatch):
    """Rush's second arm, moved to a corpus of a few rows. Gives the trials of abs."""
    paper = get_replication("rush2015")
    monkeypatch.setitem(paper.__dict__, "second_arm", "toy")
    monkeypatch.setattr(tuning, "GRID_EXAMPLES", 8)
    monkeypatch.setitem(paper.__dict__, "runs", [])  # they name the real corpora
    return [t for t in tuning.trials(grid_searches("rush2015", "cpu")) if t.variant == "abs"]


@pytest.mark.parametrize("chapter", chapters())
def test_the_recipes_follow_every_finished_grid(chapter):
    assert not any(search.disagreement() for search in grid_searches(chapter, "cpu"))


def test_no_network_is_published_before_its_grid_has_ended():
    ran = {(r.run.chapter, r.run.corpus, r.run.variant) for r in load_records()}
    for search in (s for chapter in chapters() for s in grid_searches(chapter, "cpu")):
        variant = search.variant
        if (variant.chapter, variant.corpus, variant.variant) in ran:
            assert search.choice(), variant.name


def test_the_arm_has_one_budget_one_search_and_no_change_for_little_data(second_arm):
    recipes = [run.recipe for run in second_arm if not (run.overrides or run.is_baseline)]
    rule = set(SearchSettings.model_fields) - {"recombine", "duc_length"}  # each is its paper's
    shared = {*rule, "epochs", "examples", "batch_size", "vocabulary", "shortlist", "optimizer"}
    assert len({recipe.model_dump_json(include=shared) for recipe in recipes}) == 1
    assert not any(r.shared_embeddings or r.copy_start or r.swaps or r.dropout for r in recipes)


def test_the_arm_has_two_seeds_of_what_it_can_test(second_arm):
    names = {planned.name for planned in second_arm}
    assert max(planned.seed for planned in second_arm) == 2
    assert names >= {
        "rush2015/cpu/highlights/conv/seed2",
        "chopra2016/cpu/highlights/ras-lstm/seed2+beam=1",
        "lopyrev2015/cpu/highlights/simple+dropout=0.1/seed2",
        "nallapati2016/cpu/highlights/words-lvt2k+epochs=2/seed1",
    }
    assert "nallapati2016/cpu/highlights/words/seed1" not in names  # only claim 3 names it


def test_abs_plus_takes_the_network_of_abs(second_arm):
    plus = next(planned for planned in second_arm if planned.variant == "abs-plus")
    assert plus.parent.variant == "abs"


def test_the_lowest_loss_wins_once_all_are_tried(on_toy, campaign, planned, recipe, tmp_path):
    root = tmp_path / "results"
    (tmp_path / "data/toy/test.jsonl.gz").unlink()
    campaign(*on_toy[:3]).run(["cpu"])
    assert Search(planned(), root).choice() is None and not load_records(root)
    assert [entry.planned for entry in campaign(*on_toy).entries()] == on_toy[3:]
    campaign(*on_toy).run(["cpu"])

    grid = Trials.read(file := root / "rush2015/grid-toy.json")
    assert len({trial.loss for trial in grid.trials}) == 4
    trials = [t.model_copy(update={"loss": x}) for t, x in zip(grid.trials, [5, None, 4, 4.1])]
    grid.model_copy(update={"trials": trials}).write(file)
    assert Search(planned(), root).choice() == [(0.012, 0.25)]
    assert (
        "chose learning_rate 0.012 and embedding_scale 0.25"
        in Search(planned(), root).disagreement()
    )
    row = next(row for row in grid_table(root).rows if row["Variant"] == "Rush: abs")
    assert list(map(str, row.values()))[1:] == ["5.000", "diverged", "4.000", "4.100"]

    recipe(learning_rate=0.012, embedding_scale=0.25)
    assert Search(planned(), root).disagreement() is None
    assert Search(planned(), root).choice()
    recipe(hidden=9)
    assert Search(planned(), root).choice() is None
