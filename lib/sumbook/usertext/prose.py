"""Reading a file that should be plain text, and refusing a table or JSON in its place."""

import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from sumbook.choices import LONGEST_TEXT
from sumbook.errors import UserError
from sumbook.usertext.controls import without_controls
from sumbook.usertext.lines import read_lines

FORMATS = {".csv": "a table", ".tsv": "a table", ".parquet": "a table", ".xlsx": "a table"}
FORMATS |= {".json": "JSON", ".jsonl": "JSON Lines", ".ndjson": "JSON Lines"}
STRING = r"""(?: "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' )"""
JSON = re.compile(
    rf"(?:\[\s*)* (?: [\[{{]\s*$ | \{{\s*{STRING}\s*: | \[\s*{STRING}\s*(?:,|\]$) )", re.VERBOSE
)
COLUMN = re.compile(r"(?:\w[\w-]*(?: [\w-]+){0,2})?", re.ASCII)  # its name: up to three words
ROW = re.compile(r'\d+[,;|]["A-Za-z]|"[^"]*"[,;|]\S')  # it starts with an id, or a quoted cell
TEXT_COLUMNS = {"text", "source", "article", "document", "review", "body", "content"}
OPENING = 20  # lines: a title may stand above a table's header
LONGEST_ROW = 100_000  # characters of a line that are looked at


def read_prose(path: str | Path | None) -> Iterator[str]:
    """`read_lines`, for a model's input. A model would take keys, headers and ids for words."""
    name = "Standard input" if path in (None, "-") else str(path)
    if kind := FORMATS.get(Path(name.lower().removesuffix(".gz")).suffix):
        raise _refusal(f"By its name, {name} is {kind}")
    lines = read_lines(path)
    opening = _checked(itertools.islice(lines, OPENING), name)
    yield from opening if path in (None, "-") else list(opening)  # a pipe may wait for answers
    yield from lines


def read_whole(path: str | Path | None) -> str:
    """`read_prose`, as one text."""
    lines, size = [], -1
    for line in read_prose(path):
        lines.append(line)
        if (size := size + len(line) + 1) > LONGEST_TEXT:
            raise UserError(f"The text is longer than {LONGEST_TEXT:,} characters.")
    return "\n".join(lines)


def _checked(opening: Iterator[str], name: str) -> Iterator[str]:
    lines, ahead = itertools.tee(opening)
    filled = (line[:LONGEST_ROW] for line in ahead if line.strip())
    first = True
    for number, line in enumerate(lines, 1):
        if line.strip():
            start = without_controls(line[:LONGEST_ROW]).strip()
            if kind := _kind(start, filled, first):
                raise _refusal(f"{name}, line {number}: this is {kind}")
            first = False
        yield line


def _kind(line: str, filled: Iterator[str], first: bool) -> str | None:
    """What `line` starts, if it is not plain text. `filled` has the file's lines that are not
    blank, and is read only if the first of them leaves a doubt."""
    if first and JSON.match(line):
        return "JSON"
    if first and line in TEXT_COLUMNS:
        return "the header of a table"
    for separator in ",;\t|":
        if len(cells := _cells(line, separator)) < 2:
            continue
        # Prose has a space after a comma, and no tabs.
        tight = f"{separator} " not in line or not any(" " in cell for cell in cells)
        names = tight and all(map(COLUMN.fullmatch, cells))
        if names and TEXT_COLUMNS & {cell.lower() for cell in cells}:
            return "the header of a table"
        doubt = separator == "\t" or (names and f"{separator} " not in line) or ROW.match(line)
        if first and doubt:
            first, second = False, next(itertools.islice(filled, 1, None), "")
            if len(_cells(second, separator)) == len(cells):
                return f"a table, whose columns are separated by {separator!r}"
    return None


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line.strip()], delimiter=separator))]


def _refusal(cause: str) -> UserError:
    return UserError(
        f"{cause}, and a model reads plain text. Save the column or field that holds the text, "
        "and nothing else, as a .txt file."
    )
