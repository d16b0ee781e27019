"""The one exception that means "the user can fix this", and wording shared by its messages."""

import difflib
from collections.abc import Iterable

DIVERGED = 3  # the exit status of a run whose loss is no longer finite


class UserError(Exception):
    """A mistake in a command, a setting or a file. The message says what to do about it."""

    def __init__(self, message: str, status: int = 2):
        super().__init__(message)
        self.status = status  # with which the command exits


def did_you_mean(name: object, valid: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(str(name).lower(), list(valid), n=1, cutoff=0.5)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def unknown(kind: str, name: object, valid: Iterable[str]) -> UserError:
    """The error for a misspelt name: it offers the nearest valid one, then lists them all."""
    choices = list(valid)
    hint = did_you_mean(name, choices)
    return UserError(f"Unknown {kind} {name!r}.{hint} Valid: {', '.join(choices)}.")


def choose(kind: str, name: object, valid: Iterable[str]) -> str:
    """Return `name` if it is one of `valid`, and raise `unknown` otherwise."""
    choices = list(valid)
    if not isinstance(name, str) or name not in choices:
        raise unknown(kind, name, choices)
    return name
