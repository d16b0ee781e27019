"""Characters that drive a terminal, and are no part of a text."""

import re

# Those that are not white space, and the overrides that reorder what is shown.
CONTROL = r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069]"
SEQUENCE = re.compile(  # ECMA-48
    rf"""
      (?:\x1b\[|\x9b) [0-?]* [\ -/]* [@-~]                   # a colour, or a move of the cursor
    | \x1b[\]PX^_] [^\x07\x1b\x9c\n]* (?:\x07|\x1b\\|\x9c)   # a link, or a window's title
    | \x1b [\ -/]* [0-~]
    | {CONTROL}
    """,
    re.VERBOSE,
)
UNSAFE = re.compile(rf"{CONTROL}|[\x0b\x0c\x1c-\x1f\x85]|(?!^)\r(?!\n)")


def without_controls(text: str) -> str:
    """The text that a terminal would show: an escape sequence goes whole."""
    return SEQUENCE.sub("", text)


def printable(text: str) -> str:
    """With each control character spelt out, as in `\\x1b`. Tabs and line ends stay, and so
    does the CR with which a progress bar starts."""
    return UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)
