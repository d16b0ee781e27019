"""The base of every recipe: named, typed, checked fields."""

import inspect
from collections.abc import Mapping
from functools import cache
from typing import Any, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from sumbook.errors import UserError, choose, unknown

Values = dict[str, Any]  # settings, by name


class Settings(BaseModel):
    """Saved models store their settings, so a new field's default must keep the old behaviour."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and kind is not bool:
            raise ValueError("true or false is not a value of this setting")
        if isinstance(value, str) and value.lower() in ("none", "null"):
            return None if type(None) in get_args(kind) else value
        if isinstance(value, str) and get_origin(kind) is tuple:
            return value.strip("[]() ").replace(",", " ").split()
        return value

    @classmethod
    def checked(cls, values: Mapping[str, object]) -> Self:
        """Build from a user's values, which may be strings: "false" is False, "0.2" is 0.2."""
        for name in values:
            choose("setting", name, sorted(cls.model_fields))
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            message = first["msg"].removeprefix("Value error, ")
            if not first["loc"]:
                raise UserError(message) from None
            name = str(first["loc"][0])
            if first["type"] == "literal_error":
                valid = get_args(cls.model_fields[name].annotation)
                raise unknown(name, first["input"], valid) from None
            raise UserError(f"Bad setting {name}={first['input']!r}: {message}.") from None

    @classmethod
    @cache
    def declared_in(cls, name: str) -> str | None:
        """The module whose class declares a setting: a reader's, if it declares the name again."""
        return next((c.__module__ for c in cls.__mro__ if name in inspect.get_annotations(c)), None)

    def changed(self, values: Mapping[str, object]) -> Self:
        return self.checked({**self.model_dump(), **values})
