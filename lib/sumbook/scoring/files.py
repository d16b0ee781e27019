"""Reading a file of summaries or of references: plain lines, JSON Lines or a JSON array."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sumbook.errors import UserError
from sumbook.usertext.lines import read_lines

Role = Literal["summaries", "references"]

MAX_ROWS = 500_000
MAX_CHARACTERS = 50_000_000
# The usual names of a JSON row's fields. Any may end in an s.
FIELDS = {
    "summaries": "prediction|pred|hypothesis|hyp|candidate|generated(_text|_summary)?",
    "references": "reference|ref|target|tgt|gold",
}
NO_SUMMARY = r"(\w*_)?id|source|src|article|document|input|prompt|url|model|system|lang(uage)?"
SEVERAL = {"references", "refs", "targets", "summaries"}
BROKEN_JSON = re.compile(r"""\[?\s*\{\s*["'][^"']*["']\s*:|\['.*'\]$""")  # or Python's repr


class Row(NamedTuple):
    texts: list[str]  # only a row of references in JSON can have several
    id: str | None = None


@dataclass(frozen=True)
class TextFile:
    name: str
    rows: list[Row]

    @property
    def last_with_text(self) -> int:
        filled = (n for n, row in enumerate(self.rows, 1) if "".join(row.texts).strip())
        return max(filled, default=0)

    def texts(self, count: int, expected: str) -> list[list[str]]:
        """Each row's texts, if the file has `count` rows and then only blank lines."""
        if not self.last_with_text <= count <= len(self.rows):
            raise UserError(
                f"{self.name} has {many(len(self.rows), 'row')}, but {expected}. Each file needs "
                "one line for each row, in the same order and with no header. Blank lines count."
            )
        return [row.texts for row in self.rows[:count]]


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def read_texts(file: str, role: Role) -> TextFile:
    """The form is told from the content, since JSON is often saved under other names."""
    name = "standard input" if file == "-" else file
    if re.search(r"\.csv(\.gz)?$", file, re.IGNORECASE):
        raise UserError(f"{name} is a CSV table. Save the column of {role} as a text file.")
    lines, characters = [], 0
    for line in read_lines(file):
        lines.append(line)
        characters += len(line)
        _check_size(name, len(lines), characters)

    whole = _parsed("\n".join(lines))
    if isinstance(whole, list):
        _check_size(name, len(whole), characters)
        rows = [_json_row(row, role, f"{name}, item {n}") for n, row in enumerate(whole, 1)]
        return TextFile(name, rows)
    forms = {type(_parsed(line)) for line in lines if line.strip()}
    if isinstance(whole, dict) and forms != {dict}:
        raise UserError(f"{name} is one JSON object. Write one row a line, or an array of rows.")
    read = _json_line if dict in forms or forms <= {str, list} else _plain_line
    return TextFile(name, [read(t, role, f"{name}, line {n}") for n, t in enumerate(lines, 1)])


def require_same_order(files: Sequence[TextFile]) -> None:
    """Rows are paired by their place, so any ids that they carry must agree."""
    for number, rows in enumerate(zip(*(file.rows for file in files)), 1):
        ids = {row.id: file.name for row, file in zip(rows, files) if row.id is not None}
        if len(ids) > 1:
            found = " and ".join(f"{id} in {name}" for id, name in ids.items())
            raise UserError(f"Row {number:,} has the id {found}. Put the rows in the same order.")


def _check_size(name: str, rows: int, characters: int) -> None:
    if rows > MAX_ROWS or characters > MAX_CHARACTERS:
        raise UserError(
            f"{name} is too large to score. The limits are {MAX_ROWS:,} rows and "
            f"{MAX_CHARACTERS:,} characters."
        )


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _plain_line(line: str, role: Role, place: str) -> Row:
    if BROKEN_JSON.match(line.strip()):
        raise UserError(f"{place}: this starts like JSON, but is not a whole row of valid JSON.")
    if "\t" in line.strip():
        raise UserError(
            f"{place}: a tab inside the text. If tabs separate columns, save each column of "
            f"{role} as a file of its own. If not, replace them with spaces."
        )
    return Row([line])


def _json_line(line: str, role: Role, place: str) -> Row:
    row = _parsed(line) if line.strip() else ""
    if row is None:
        raise UserError(f"{place}: not a row of JSON, though other lines are.")
    return _json_row(row, role, place)


def _json_row(row: Any, role: Role, place: str) -> Row:
    field = _field(row, role, place) if isinstance(row, dict) else ""
    value = row[field] if field else row
    several = role == "references" and field.lower() in SEVERAL and isinstance(value, list)
    texts = ["" if text is None else text for text in (value if several else [value])]
    if not all(isinstance(text, str) for text in texts):
        raise UserError(
            f"{place}: this JSON is not one string. Join tokens or sentences into one, and give "
            'several references as {"references": ["...", "..."]}.'
        )
    return Row(texts, str(row["id"]) if field and "id" in row else None)


def _field(row: dict[str, Any], role: Role, place: str) -> str:
    """The field that is named for this role, or else the only one that could hold a summary."""

    def is_named(key: str, *patterns: str) -> bool:
        return bool(re.fullmatch(f"({'|'.join(patterns)})s?", key, re.IGNORECASE))

    texts = [key for key, value in row.items() if isinstance(value, str | list | None)]
    texts = [key for key in texts if not is_named(key, NO_SUMMARY)]
    found = (
        [key for key in texts if is_named(key, FIELDS[role])]
        or [key for key in texts if not is_named(key, "text", *FIELDS.values())]
        or texts  # "text" comes last, because beside another text it is the source
    )
    if len(found) != 1:
        usual = "prediction" if role == "summaries" else "reference"
        raise UserError(
            f"{place}: cannot tell which JSON field holds the {role}: {', '.join(row) or 'none'}. "
            f'Give each row one string named "{usual}".'
        )
    return found[0]
