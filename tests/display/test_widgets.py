import html
from types import SimpleNamespace

import pytest

import sumbook
from sumbook.display import widgets
from sumbook.display.widgets import Explaining, Summarizing, playground
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs.writer import Writer
from sumbook.papers import get_paper
from sumbook.search.settings import SearchSettings

CHANGES = {
    "beam": 2,
    "min_length": 3,
    "max_length": 6,
    "length_penalty": 1.5,
    "recombine": 2,
    "no_repeat": 2,
    "no_unknown": False,
    "source_only": True,
    "frequent_words": 50,
    "duc_length": 4,
    "consensus": 2,
    "score_end": False,
    "temperature": 0.8,
    "top_p": 0.9,
    "sampling_seed": 3,
}


@pytest.fixture
def form(trained):
    return Summarizing({"yours": trained(), "committed": "nallapati2016"})


def shows(form, model, **settings):
    (summary,) = sumbook.summarize([form.text.value], model, **settings)
    return f"<b>{html.escape(summary)} (" in form.answer.value


def test_every_decoding_option_reaches_the_search(form, trained):
    assert {*CHANGES, "extractive_weights", "selection_weights"} == set(SearchSettings.model_fields)
    form.text.value, form.beside.value = "Shares rose in London.", "nothing"
    for name, value in {**CHANGES, "bigram": 2.0}.items():
        form.controls[name].value = value
    settings = {**CHANGES, "extractive_weights": (0, 2, 0, 0), "selection_weights": (0, 0)}
    assert form.settings() == settings
    assert shows(form, trained(), **settings)
    form.controls["use duc_length"].value = form.controls["tokens"].value = True
    assert shows(form, trained(), tokens=True, **settings | {"min_length": 4, "max_length": 4})
    form.controls["selected pair"].value = 1.0
    assert "no content selector" in form.answer.value


def test_two_models_stand_side_by_side_and_a_change_reaches_both(form, trained):
    assert shows(form, trained()) and shows(form, "nallapati2016")
    form.controls["source_only"].value = True
    assert shows(form, trained(), source_only=True)
    assert shows(form, "nallapati2016", source_only=True)


def test_choosing_a_model_takes_up_its_recipe_and_shows_its_attention(form):
    form.model.value, form.beside.value = "committed", "nothing"
    writer = Writer.load("nallapati2016", "cpu")
    assert writer.decoding(form.settings()).recipe == writer.recipe
    assert shows(form, "nallapati2016")
    (best,) = sumbook.load_model("nallapati2016").n_best(form.text.value, 1)
    weight, word = max(zip(best["attention"][0], best["source"]))
    assert f"{word}&nbsp;<small>{weight:.0%}" in form.answer.value


@pytest.mark.parametrize(
    "name, value, expected",
    [
        ("text", " ", "empty"),
        ("text", "a" * 100_000, "up to 20,000 characters"),
        ("text", "The <script>alert(1)</script> in the &lt;", ">&lt;&nbsp;"),
        ("text", "Дождь закрыл порт.", "knows too few"),
        ("min_length", 40, "more than max_length"),
        ("frequent_words", -1, "frequent_words"),
    ],
    ids=["empty", "long", "markup", "unknown", "lengths", "negative"],
)
def test_odd_input_gives_text_or_a_message(form, name, value, expected):
    form.controls[name].value = value
    assert expected in form.answer.value and "<script" not in form.answer.value


def test_the_review_form_gives_no_label_for_unknown_words():
    form = Explaining({"committed": "denil2014"})
    form.text.value = "Прекрасный фильм."
    assert "no label" in form.answer.value and "Negative" not in form.answer.value


def test_the_review_form_follows_its_controls():
    form = Explaining({"committed": "denil2014"})
    form.text.value = "A wonderful, superb film. I loved it. It is set in Rome."
    assert "Positive" in form.answer.value and "2 of 3" in form.answer.value
    form.text.value += " The music is awful."
    assert ">against<" in form.answer.value
    form.top.value = 1
    assert "1 of 4" in form.answer.value
    form.text.value = ""
    assert "empty" in form.answer.value


@pytest.mark.parametrize("attended", [True, False])
def test_a_reader_gets_the_session_s_models_and_papermill_nothing(attended, trained, monkeypatch):
    monkeypatch.setattr(widgets, "under_papermill", lambda: not attended)
    box = playground(SimpleNamespace(paper=get_paper("rush2015"), records=[read_record(trained())]))
    assert (box is not None) == attended
    if attended:
        opening = [menu.value for menu in box.children[:2]]
        assert opening == ["the book's rush2015", "yours: abs, smoke scale, seed 1"]
