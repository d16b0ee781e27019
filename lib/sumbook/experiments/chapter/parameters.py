"""The parameters that every chapter takes, checked before any work starts.

A value may come as a Python object (edited in Jupyter, or from `papermill -y`) or as the text
that was typed on a command line.
"""

import ast
import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, BeforeValidator, Field, StrictStr, ValidationError, field_validator

from sumbook.choices import DEVICES, MAX_SEED, SCALES
from sumbook.errors import UserError, choose, unknown
from sumbook.experiments.kernel import under_papermill

SECONDS_SPENT = "SUMBOOK_SECONDS_SPENT"  # by `sumbook run` before the kernel began, for `minutes`
RUNS_FILE = "SUMBOOK_RUNS_FILE"  # in which the kernel tells `sumbook run` which runs it has shown
# The cell tagged `parameters` in every chapter.
DEFAULTS = {
    "scale": "smoke",
    "corpus": "",
    "fetch": False,
    "variants": "all",
    "seeds": 1,
    "minutes": 0,
    "device": "auto",
    "processes": 1,
    "output_dir": "",
    "overrides": "",
}


def _from_digits(value: object) -> object:
    return int(value) if isinstance(value, str) and re.fullmatch(r" *[0-9]+ *", value) else value


Seed = Annotated[int, Field(strict=True, ge=0, le=MAX_SEED), BeforeValidator(_from_digits)]
Count = Annotated[int, Field(strict=True, ge=1), BeforeValidator(_from_digits)]
TEXT = "text (papermill's -r passes a name that looks like a number)"


class Parameters(BaseModel, frozen=True):
    """A field's description says what is expected of it."""

    scale: str
    corpus: StrictStr | None = Field(description=TEXT)  # None: the scale's own
    fetch: bool = Field(description="true or false")
    variants: tuple[StrictStr | Callable[..., Any], ...] | None = Field(
        min_length=1, description="'all', or names separated by commas"
    )
    seeds: tuple[Seed, ...] = Field(
        min_length=1, description=f"whole numbers from 0 to {MAX_SEED}, such as 1 or 1,2,3"
    )
    minutes: float = Field(ge=0, allow_inf_nan=False, description="a number, or 0 for no limit")
    device: str
    processes: Count = Field(description="a whole number, 1 or more")
    output_dir: Path | None = Field(description=TEXT)
    overrides: dict[StrictStr, Any] = Field(
        description='settings such as beam=1,dropout=0.2 or {"beam": 1}'
    )

    @field_validator("scale", mode="before")
    @classmethod
    def _scale(cls, value: object) -> str:
        return choose("scale", value, SCALES)

    @field_validator("device", mode="before")
    @classmethod
    def _device(cls, value: object) -> str:
        if isinstance(value, str) and (value in DEVICES or re.fullmatch(r"cuda:[0-9]+", value)):
            return value
        raise unknown("device", value, [*DEVICES, "cuda:0"])

    @field_validator("minutes", mode="before")
    @classmethod
    def _not_a_truth_value(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError
        return value

    @field_validator("corpus", "output_dir", mode="before")
    @classmethod
    def _blank_is_none(cls, value: object) -> object:
        return None if value == "" else value

    @field_validator("output_dir")
    @classmethod
    def _home(cls, folder: Path | None) -> Path | None:
        return folder and folder.expanduser()

    @field_validator("variants", "seeds", mode="before")
    @classmethod
    def _members(cls, value: Any) -> list[object]:
        """Of a list, of "a,b", of "a b" or of "[a, b]". Anything else is one member."""
        if isinstance(value, str) and value.lstrip().startswith("["):
            try:
                value = yaml.load(value, yaml.BaseLoader)  # which leaves every scalar as text
            except yaml.YAMLError as error:
                raise ValueError from error
        elif isinstance(value, str):
            value = value.replace(",", " ").split()
        return list(value) if isinstance(value, list | tuple | range) else [value]

    @field_validator("variants", "seeds")
    @classmethod
    def _each_once(cls, members: tuple[object, ...]) -> tuple[object, ...] | None:
        """None stands for all of the chapter's variants."""
        return None if members == ("all",) else tuple(dict.fromkeys(members))

    @field_validator("overrides", mode="before")
    @classmethod
    def _settings(cls, value: object) -> object:
        """They stay as they were written: the recipe converts and checks them."""
        if not isinstance(value, str):
            return {} if value is None else value
        if value.lstrip().startswith("{"):
            return json.loads(value)
        return parse_settings([value] if value.strip() else [])


def read_parameters(namespace: Mapping[str, Any]) -> Parameters:
    """The parameters in a notebook's `globals()`."""
    for name in _injected_names(namespace.get("In", [])):
        choose("parameter", name, DEFAULTS)
    return check_parameters({name: namespace[name] for name in DEFAULTS if name in namespace})


def check_parameters(given: Mapping[str, object]) -> Parameters:
    """Check names and values. What is not given takes its default."""
    for name in given:
        choose("parameter", name, DEFAULTS)
    try:
        return Parameters.model_validate({**DEFAULTS, **given})
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        expected = Parameters.model_fields[name].description
        raise UserError(f"Bad parameter {name}={given[name]!r}: expected {expected}.") from None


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


def _injected_names(cells: list[str]) -> list[str]:
    """The names that papermill has set, since it only warns of one that the notebook lacks. Its
    cell starts with a fixed comment, and has run just before the current one."""
    if not under_papermill() or len(cells) < 2 or not cells[-2].startswith("# Parameters\n"):
        return []
    nodes = ast.walk(ast.parse(cells[-2]))
    return [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
