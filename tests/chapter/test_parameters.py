import random
from pathlib import Path

import pytest

from sumbook.errors import UserError
from sumbook.experiments.chapter.parameters import (
    DEFAULTS,
    check_parameters,
    parse_settings,
    read_parameters,
)

DECLARED = "\n".join(f"{name} = {value!r}" for name, value in DEFAULTS.items())
START = "start('rush2015', globals())"


def test_defaults():
    found = read_parameters({**DEFAULTS, "something_else": 3})
    assert list(dict(found).values()) == ["smoke", None, False, None, (1,), 0, "auto", 1, None, {}]


@pytest.mark.parametrize(
    ("name", "forms", "expected"),
    [
        (
            "variants",
            ["abs,bow", "abs bow", " abs, bow,", '["abs", "bow"]', "[abs, bow]", ["abs", "bow"]],
            ("abs", "bow"),
        ),
        ("variants", ["abs-plus", "abs-plus,abs-plus"], ("abs-plus",)),
        ("variants", ["all", ["all"]], None),
        ("seeds", [2, "2", [2], "2,2"], (2,)),
        ("seeds", ["0,1,2", "0 1 2", "[0, 1, 2]", [0, "1", 2], range(3)], (0, 1, 2)),
        ("processes", [2, "2"], 2),
        ("device", ["cuda:1"], "cuda:1"),
        ("corpus", ["", None], None),
        ("corpus", ["gigaword-35k"], "gigaword-35k"),
        ("output_dir", ["~/my runs", Path.home() / "my runs"], Path.home() / "my runs"),
        ("overrides", ["", " ", None, {}, "{}"], {}),
        ("overrides", [{"beam": 1}, '{"beam": 1}'], {"beam": 1}),
        (
            "overrides",
            ["a=1,b=false", "a=1 b=false", "a = 1, b = false,"],
            {"a": "1", "b": "false"},
        ),
    ],
)
def test_each_way_of_writing_a_value_means_the_same(name, forms, expected):
    for form in forms:
        assert getattr(check_parameters({name: form}), name) == expected


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("scale", [True, 1, "", None, ["cpu"]]),
        ("corpus", [True, False, 7, ["a"]]),
        ("variants", ["", [], True, 3, [["abs"]], "[abs"]),
        ("seeds", [True, "false", "True", 1.0, "1.5", -1, 2**32, "", [], [1, True], "[1, x]", "²"]),
        ("processes", [0, -1, 1.5, "1.5", True, "false", "", None, [2]]),
        ("device", [0, True, "gpu", "cuda:", "cuda:x"]),
        ("output_dir", [7, True, False]),
        ("overrides", [True, False, 3, ["beam=1"], {1: 2}, "{beam: 1}"]),
    ],
)
def test_a_wrong_value_is_refused_and_shown(name, values):
    for value in values:
        with pytest.raises(UserError) as caught:
            check_parameters({name: value})
        assert repr(value) in str(caught.value)


@pytest.mark.parametrize(
    ("name", "value", "nearest"),
    [
        ("sclae", "cpu", "scale"),
        ("seed", 1, "seeds"),
        ("output-dir", "x", "output_dir"),
        ("scale", "cpuu", "cpu"),
        ("scale", "GPU", "gpu"),
        ("device", "cude", "cuda"),
    ],
)
def test_a_misspelling_names_the_nearest_choice(name, value, nearest):
    with pytest.raises(UserError, match=f"Did you mean '{nearest}'"):
        check_parameters({name: value})


def test_an_injected_name_is_checked_but_a_persons_cell_is_not(monkeypatch):
    namespace = {**DEFAULTS, "In": ["", DECLARED, '# Parameters\nsclae = "cpu"\n', START]}
    assert read_parameters(namespace).scale == "smoke"
    monkeypatch.setattr("sumbook.experiments.chapter.parameters.under_papermill", lambda: True)
    with pytest.raises(UserError, match="Did you mean 'scale'"):
        read_parameters(namespace)


def test_settings_survive_being_joined():
    rng = random.Random(0)
    values = ["1", "-0.5", "1e-3", "false", "3,4,5", "[3, 4]", "my folder/a.txt", "a=b"]
    for _ in range(100):
        settings = {key: rng.choice(values) for key in rng.sample(["a", "b_c", "d1"], 2)}
        items = [f"{key}={value}" for key, value in settings.items()]
        assert parse_settings(items) == settings
        assert parse_settings([rng.choice([",", ", ", " "]).join(items)]) == settings


@pytest.mark.parametrize("item", ["beam", "beam=", "=1", "", "beam:1", "beam,dropout=0.2"])
def test_a_setting_needs_a_key_and_a_value(item):
    with pytest.raises(UserError, match="KEY=VALUE"):
        parse_settings([item])
