"""Keeping a user's text, wherever a command prints it, from driving the terminal."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from sumbook.usertext.controls import printable

CURSOR_UP = "\x1b[A"  # tqdm writes this, alone, after a bar that lies below another


class Styled(str):
    """Text whose escape sequences are the command's own."""


class Guarded:
    """A stream that spells out the control characters in all that is not `Styled`."""

    def __init__(self, stream: TextIO):
        self.stream = stream

    def write(self, text: str) -> int:
        own = isinstance(text, Styled) or not text.replace(CURSOR_UP, "")
        return self.stream.write(text if own else printable(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextmanager
def guarded() -> Iterator[None]:
    """Results are in UTF-8 in any locale, as the input is."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    with redirect_stdout(Guarded(sys.stdout)), redirect_stderr(Guarded(sys.stderr)):
        yield
