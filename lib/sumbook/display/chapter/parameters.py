"""The parameters that every chapter takes, checked before any work starts.

A value may come as a Python object (edited in Jupyter, or from `papermill -y`) or as the text
that was typed on a command line.
"""

import ast
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from sumbook.choices import DEVICES, MAX_SEED, SCALES
from sumbook.errors import UserError, choose, unknown

# The cell tagged `parameters` in every chapter.
DEFAULTS = {
    "scale": "smoke",
    "corpus": "",
    "variants": "all",
    "seeds": 1,
    "device": "auto",
    "processes": 1,
    "output_dir": "",
    "overrides": "",
}


@dataclass(frozen=True)
class Parameters:
    scale: str
    corpus: str | None  # None: the scale's own corpus
    variants: tuple[str, ...] | None  # None: all of the chapter's
    seeds: tuple[int, ...]  # the seeds themselves, not how many
    device: str
    processes: int
    output_dir: Path | None
    overrides: dict[str, object]  # fields of the recipe, which converts and checks them


def read_parameters(namespace: Mapping[str, Any]) -> Parameters:
    """The parameters in a notebook's `globals()`."""
    for name in _injected_names(namespace.get("In", [])):
        choose("parameter", name, DEFAULTS)
    return check_parameters({name: namespace[name] for name in DEFAULTS if name in namespace})


def check_parameters(given: Mapping[str, object]) -> Parameters:
    """Check names and values. What is not given takes its default."""
    for name in given:
        choose("parameter", name, DEFAULTS)
    values = {**DEFAULTS, **given}
    output_dir = _text("output_dir", values["output_dir"])
    return Parameters(
        scale=choose("scale", values["scale"], SCALES),
        corpus=_text("corpus", values["corpus"]),
        variants=_variants(values["variants"]),
        seeds=_seeds(values["seeds"]),
        device=_device(values["device"]),
        processes=_processes(values["processes"]),
        output_dir=Path(output_dir).expanduser() if output_dir else None,
        overrides=_overrides(values["overrides"]),
    )


def parse_settings(items: Iterable[str]) -> dict[str, object]:
    """Turn `["beam=1", "dropout=0.2"]` or `["beam=1,dropout=0.2"]` into a dict of strings.

    A comma or a space separates settings only before `KEY=`, so a value may hold either. If a key
    is repeated, its last value counts.
    """
    settings: dict[str, object] = {}
    for item in items:
        for setting in re.split(r"[,\s](?=[\w-]+\s*=)", item.strip()):
            key, _, value = setting.partition("=")
            key, value = key.strip(), value.strip().removesuffix(",").strip()
            if not key or not value:
                raise UserError(f"Bad setting {setting!r}: write KEY=VALUE, such as beam=5.")
            settings[key] = value
    return settings


def _injected_names(history: list[str]) -> list[str]:
    """The names that papermill has just set, found in IPython's history of cells.

    papermill only warns about a name that the notebook does not declare. Its cell starts with a
    fixed comment, and runs between the `parameters` cell and the current one. Older cells do not
    count, so nothing that a person once ran in Jupyter is held against them.
    """
    match history:
        case [*_, declared, injected, _] if injected.startswith("# Parameters\n"):
            if set(_assigned_names(declared)) >= set(DEFAULTS):
                return _assigned_names(injected)
    return []


def _assigned_names(cell: str) -> list[str]:
    try:
        nodes = ast.walk(ast.parse(cell))
    except SyntaxError:  # the history keeps cells that failed
        return []
    return [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]


def _bad(name: str, value: object, expected: str) -> UserError:
    return UserError(f"Bad parameter {name}={value!r}: expected {expected}.")


def _text(name: str, value: object) -> str | None:
    if not isinstance(value, str | Path | None):
        raise _bad(name, value, "text (papermill's -r passes a name that looks like a number)")
    return str(value) if value else None


def _items(value: object) -> list[object]:
    """The members of a list, of "a,b", of "a b" or of "[a, b]". Anything else is one member."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = yaml.load(value, yaml.BaseLoader)  # this loader leaves every scalar as text
        except yaml.YAMLError:
            raise UserError(f"Cannot read the list {value!r}. Write it as a,b or [a, b].") from None
    elif isinstance(value, str):
        value = value.replace(",", " ").split()
    return list(value) if isinstance(value, list | tuple | range) else [value]


def _whole_number(value: object) -> int | None:
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,20}", value.strip()):
        return int(value)
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def _variants(value: object) -> tuple[str, ...] | None:
    names = _items(value)
    if not names or not all(isinstance(name, str) for name in names):
        raise _bad("variants", value, "'all', or names separated by commas")
    return None if names == ["all"] else tuple(dict.fromkeys(map(str, names)))


def _seeds(value: object) -> tuple[int, ...]:
    numbers = [_whole_number(item) for item in _items(value)]
    seeds = [seed for seed in numbers if seed is not None and 0 <= seed <= MAX_SEED]
    if not seeds or seeds != numbers:
        raise _bad("seeds", value, f"whole numbers from 0 to {MAX_SEED}, such as 1 or 1,2,3")
    return tuple(dict.fromkeys(seeds))


def _processes(value: object) -> int:
    number = _whole_number(value)
    if number is None or number < 1:
        raise _bad("processes", value, "a whole number, 1 or more")
    return number


def _device(value: object) -> str:
    if isinstance(value, str) and (value in DEVICES or re.fullmatch(r"cuda:[0-9]+", value)):
        return value
    raise unknown("device", value, [*DEVICES, "cuda:0"])


def _overrides(value: object) -> dict[str, object]:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = json.loads(value)
        except json.JSONDecodeError as error:
            raise _bad("overrides", value, f"a JSON object ({error.msg})") from None
    if value is None:
        return {}
    if isinstance(value, str):
        return parse_settings([value] if value.strip() else [])
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return dict(value)
    raise _bad("overrides", value, 'settings such as beam=1,dropout=0.2 or {"beam": 1}')
