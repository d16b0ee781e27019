import pytest

from sumbook.errors import UserError
from sumbook.papers import chapters, get_paper

Recipe = get_paper("rush2015").recipe


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("no_unknown", "false", False),
        ("no_unknown", "False", False),
        ("no_unknown", "true", True),
        ("beam", "7", 7),
        ("learning_rate", "1e-3", 0.001),
        ("clip", "None", None),
        ("frequent_words", "null", None),
        ("encoder", "none", "none"),
        ("extractive_weights", "[1, 0.5, 0, -2]", (1, 0.5, 0, -2)),
        ("extractive_weights", "1,0.5,0,-2", (1, 0.5, 0, -2)),
    ],
)
def test_typed_text_becomes_the_value_it_names(name, typed, value):
    found = getattr(Recipe.checked({name: typed}), name)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"baem": 1}, "Did you mean 'beam'"),
        ({"optimizer": "adamw"}, "Did you mean 'adam'"),
        ({"beam": "wide"}, "beam='wide'"),
        ({"beam": True}, "beam=True"),
        ({"beam": 1.5}, "beam=1.5"),
        ({"beam": "none"}, "beam='none'"),
        ({"beam": 0}, "beam=0"),
        ({"no_unknown": "maybe"}, "no_unknown='maybe'"),
        ({"learning_rate": "inf"}, "finite"),
        ({"extractive_weights": "1,2"}, "extractive_weights"),
        ({"min_length": 9, "max_length": 3}, r"min_length \(9\) is more than max_length"),
    ],
)
def test_a_bad_setting_is_named(values, message):
    with pytest.raises(UserError, match=message):
        Recipe.checked(values)


def test_a_change_is_checked_and_keeps_the_rest():
    recipe = Recipe.checked({"beam": 7, "min_length": 5})
    assert recipe.changed({"min_length": "2"}) == Recipe.checked({"beam": 7, "min_length": 2})
    with pytest.raises(UserError, match="min_length"):
        recipe.changed({"max_length": 4})


@pytest.mark.parametrize("chapter", chapters())
def test_every_setting_is_documented(chapter):
    fields = get_paper(chapter).recipe.model_fields
    assert [name for name, field in fields.items() if not field.description] == []


def test_a_later_setting_is_stored_only_when_it_is_set():
    assert not {"label_smoothing", "top_p", "filter_scale"} & Recipe().model_dump().keys()
    assert Recipe(top_p=0.5).model_dump()["top_p"] == 0.5
    assert "layers" not in get_paper("free2026").recipe().model_dump()
    assert "layers" in get_paper("lopyrev2015").recipe().model_dump()  # it has always had one

    class Own(Recipe):
        label_smoothing: float = 0.0

    assert "label_smoothing" in Own().model_dump()
