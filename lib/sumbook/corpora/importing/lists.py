"""What a list in a cell holds: the tokens of a text, its sentences, or several references."""

import ast
import contextlib
import json
import re
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any

from sumbook.corpora.importing.columns import REFERENCES

TOKENS, SENTENCES, SEVERAL = "tokens", "sentences", "references"
PLURALS = (*REFERENCES, "refs", "titles", "headlines")
HEADLINES = ("title", "headline")
LONGEST_WORD = 20  # characters; an ideograph counts as 4
SENTENCE_END = re.compile(r"\w\w[.!?。\uff01\uff1f]$")

STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""")
PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{STRING.pattern})[,\s]*+)++\]")


def readings(names: Sequence[str], rows: Sequence[Sequence[object]]) -> dict[str, str]:
    """How to read each column that has lists in `rows`. The first is the column of texts. One cell
    cannot decide, because a sentence or a reference may be a single word."""
    found: dict[str, str] = {}
    for name, cells in zip(names, zip(*rows)):
        lists = [cell for cell in cells if isinstance(cell, list)]
        if not (items := _items(lists)):
            continue
        words = sum(map(_is_word, items)) > len(items) / 2
        ended = sum(bool(SENTENCE_END.search(item)) for item in items) > len(items) / 2
        nested = any(isinstance(item, list) for cell in lists for item in cell)
        if name in PLURALS and name != names[0]:  # unless it is tokenized as the text is
            found[name] = TOKENS if words and not nested and TOKENS in found.values() else SEVERAL
        elif words:
            found[name] = TOKENS
        else:
            found[name] = SEVERAL if name in HEADLINES and not ended else SENTENCES
    return found


def joined(cell: list[Any], reading: str | None = None) -> str:
    """A list as one text, with a sentence on each line. It may hold lists of tokens."""
    if reading not in (TOKENS, SENTENCES):
        reading = readings(["text"], [[cell]]).get("text")
    if all(isinstance(item, list) for item in cell):
        return "\n".join((" " if reading == TOKENS else "\n").join(item) for item in cell)
    return (" " if reading == TOKENS else "\n").join(cell)


def unprinted(cell: str) -> object:
    """A table that pandas saved holds a list as it is printed: ['rain', 'shuts']."""
    if not PRINTED_LIST.fullmatch(cell):
        return cell
    with contextlib.suppress(ValueError):
        return json.loads(cell)
    with contextlib.suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
        return [ast.literal_eval(item) for item in STRING.findall(cell)]
    return cell


def _items(lists: list[list[Any]]) -> list[str]:
    """The texts in some lists, or in the lists within them."""
    items = (item for cell in lists for item in cell)
    inner = (each for item in items for each in (item if isinstance(item, list) else [item]))
    return [item.strip() for item in inner if isinstance(item, str) and item.strip()]


def _is_word(item: str) -> bool:
    if len(item.split()) > 1 or SENTENCE_END.search(item):
        return False
    return sum(4 if unicodedata.east_asian_width(c) == "W" else 1 for c in item) <= LONGEST_WORD
