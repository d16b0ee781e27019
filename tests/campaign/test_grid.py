import pytest

from sumbook.display.tables.tuning import grid_table
from sumbook.experiments.campaign import grid_search
from sumbook.experiments.campaign.wanted import wanted
from sumbook.experiments.records.rate_trials import read_grid, write_grid
from sumbook.experiments.records.record import load_records
from sumbook.experiments.replication import get_replication
from sumbook.papers import chapters
from sumbook.search.settings import SearchSettings


@pytest.fixture(scope="module")
def second_arm():
    return [planned for planned in wanted("cpu") if planned.corpus == "highlights"]


@pytest.fixture
def on_toy(started, monkeypatch):
    """Rush's second arm, moved to a corpus of a few rows. Gives the trials of abs."""
    paper = get_replication("rush2015")
    monkeypatch.setitem(paper.__dict__, "second_arm", "toy")
    monkeypatch.setattr(grid_search, "EXAMPLES", 8)
    monkeypatch.setitem(paper.__dict__, "runs", [])  # they name the real corpora
    return [trial for trial in grid_search.trials("rush2015", "cpu") if trial.variant == "abs"]


@pytest.mark.parametrize("chapter", chapters())
def test_the_recipes_follow_every_finished_grid(chapter):
    assert grid_search.disagreements(chapter, "cpu") == []


def test_no_network_is_published_before_its_grid_has_ended():
    ran = {(r.run.chapter, r.run.corpus, r.run.variant) for r in load_records()}
    for variant in (v for chapter in chapters() for v in grid_search.variants(chapter, "cpu")):
        if (variant.chapter, variant.corpus, variant.variant) in ran:
            assert grid_search.choice(variant), variant.name


def test_the_arm_has_one_budget_one_search_and_no_change_for_little_data(second_arm):
    recipes = [planned.recipe for planned in second_arm if not planned.overrides]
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
    assert grid_search.choice(planned(), root) is None and not load_records(root)
    assert [entry.planned for entry in campaign(*on_toy).entries()] == on_toy[3:]
    campaign(*on_toy).run(["cpu"])

    grid = read_grid("rush2015", "toy", root)
    assert len({trial.loss for trial in grid.trials}) == 4
    trials = [t.model_copy(update={"loss": x}) for t, x in zip(grid.trials, [5, None, 4, 4.1])]
    write_grid(grid.model_copy(update={"trials": trials}), root)
    assert grid_search.choice(planned(), root) == (0.012, 0.25)
    assert len(grid_search.disagreements("rush2015", "cpu", root)) == 1
    row = next(row for row in grid_table(root).rows if row["Variant"] == "Rush: abs")
    assert list(map(str, row.values()))[1:] == ["5.000", "diverged", "4.000", "4.100"]

    recipe(learning_rate=0.012, embedding_scale=0.25)
    assert grid_search.disagreements("rush2015", "cpu", root) == []
    assert grid_search.choice(planned(), root)
    recipe(hidden=9)
    assert grid_search.choice(planned(), root) is None
