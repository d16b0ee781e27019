"""What a list in a cell holds: the tokens of a text, its sentences, or several references."""

import ast
import contextlib
import json
import re
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any

from sumbook.corpora.importing import columns
from sumbook.errors import UserError

TOKENS, SENTENCES, REFERENCES = "tokens", "sentences", "references"
PLURALS = (*columns.REFERENCES, "refs", "titles", "headlines")
LONGEST_WORD = 20  # characters; an ideograph counts as 4
SENTENCE_END = re.compile(r"\w\w[.!?。\uff01\uff1f]$")

STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""")
PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{STRING.pattern})[,\s]*+)++\]")


def in_texts(cells: Sequence[object]) -> str | None:
    """None if no cell has a list of several items. One cell would be a poor guide, because a
    sentence may be a single word."""
    several = [cell for cell in cells if isinstance(cell, list) and len(cell) > 1]
    items = [item for cell in several for item in cell]
    words = sum(isinstance(item, str) and _is_word(item) for item in items)
    return (TOKENS if words > len(items) / 2 else SENTENCES) if items else None


def in_targets(column: str, cells: Sequence[object], said: str | None, place: str) -> str | None:
    """`said` is what the user says. Without it, the name and the lists must agree."""
    if (held := in_texts(cells)) is None or said:
        return held and said
    if column in PLURALS and held == SENTENCES:
        return REFERENCES
    if column not in PLURALS and (held == TOKENS or column == "highlights"):
        return held
    raise UserError(
        f"{place}: is a list under {column!r} the {held} of one summary, or several references? "
        f"Add --lists {held} or --lists {REFERENCES}."
    )


def holds_text(cell: list[Any]) -> bool:
    inner = (each for item in cell for each in (item if isinstance(item, list) else [item]))
    return all(isinstance(each, str) for each in inner)


def joined(cell: list[Any], held: str | None = None) -> str:
    """A list as one text, with a sentence on each line. It may hold lists of tokens."""
    held = held if held in (TOKENS, SENTENCES) else in_texts([cell])
    items = (joined(item) if isinstance(item, list) else item for item in cell)
    return (" " if held == TOKENS else "\n").join(items)


def unprinted(cell: str) -> object:
    """A table that pandas saved holds a list as it is printed: ['rain', 'shuts']."""
    if not PRINTED_LIST.fullmatch(cell):
        return cell
    with contextlib.suppress(ValueError):
        return json.loads(cell)
    with contextlib.suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
        return [ast.literal_eval(item) for item in STRING.findall(cell)]
    return cell


def _is_word(item: str) -> bool:
    if len(item.split()) > 1 or SENTENCE_END.search(item):
        return False
    return sum(4 if unicodedata.east_asian_width(c) == "W" else 1 for c in item) <= LONGEST_WORD
