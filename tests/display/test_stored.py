import pytest

from sumbook.display.figures import stories
from sumbook.display.figures.stories import name_of, shown_texts
from sumbook.errors import UserError
from sumbook.experiments.records.record import load_records
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.devices import pick_device

VARIANTS = sorted(file.stem for file in stories.FOLDER.glob("*.json"))


def test_each_study_is_of_a_published_record():
    published = {record.id: record.run.variant for record in load_records()}
    stale = [name for name in VARIANTS if published.get(stories.load_study(name).record) != name]
    assert VARIANTS and not stale, "Run benchmarks/figure_data.py on the published runs."


def test_studies_that_are_shown_together_are_of_the_same_stories():
    names = [name_of(text) for text in shown_texts()]
    for variant in ("nnlm", "bow", "conv", "abs"):
        assert [story["name"] for story in stories.load_study(variant).data] == names
    for variant in ("ras-elman", "ras-elman-nopos"):
        assert [pair[0]["name"] for pair in stories.load_study(variant).data["stories"]] == names


@pytest.mark.parametrize(
    "content, message",
    [('{"format": 2}', "Upgrade"), ('{"format": 1}', "damaged"), ("[", "damaged")],
)
def test_a_newer_or_damaged_study_is_named(content, message, tmp_path, monkeypatch):
    monkeypatch.setattr(stories, "FOLDER", tmp_path)
    (tmp_path / "bow.json").write_text(content)
    with pytest.raises(UserError, match=rf"bow\.json.*{message}"):
        stories.load_study("bow")


def test_the_study_of_abs_is_of_the_committed_model_as_the_chapter_s_other_figures_are():
    (record,) = [r for r in load_records() if r.id == stories.load_study("abs").record]
    assert record.run.weights == model_files.load("rush2015", pick_device("cpu")).card.run.weights
