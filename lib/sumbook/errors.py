"""The one exception that means "the user can fix this", and wording shared by its messages."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """A mistake in a command, a setting or a file. The message says what to do about it."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> UserError:
    """The error for a misspelt name: it offers the nearest valid one, then lists them all."""
    choices = list(valid)
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return UserError(f"Unknown {kind} {name!r}.{hint} Valid: {', '.join(choices)}.")


def choose(kind: str, name: object, valid: Iterable[str]) -> str:
    """Return `name` if it is one of `valid`, and raise `unknown` otherwise."""
    choices = list(valid)
    if not isinstance(name, str) or name not in choices:
        raise unknown(kind, name, choices)
    return name
