"""Reading files of summaries and of references, and matching their rows.

A file is plain lines, JSON Lines or a JSON array. Of JSON objects, one field holds the text in
every row, and at most one the row's id. Both are known by name, or else the user names them.
"""

import dataclasses
import json
import math
import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, Literal

from sumbook.corpora.store import Split
from sumbook.errors import UserError
from sumbook.scoring.marks import require_bare
from sumbook.scoring.words import words
from sumbook.usertext.lines import read_lines

Role = Literal["summaries", "references"]
Fields = dict[str, Any]  # a JSON object, with nested fields under names such as choices.0.text

MAX_ROWS, MAX_CHARACTERS, MAX_DEPTH = 500_000, 50_000_000, 8
FLAGS = {"summaries": "--field", "references": "--reference-field"}
# Names of fields. Any may end in _text, _summary or s.
SURE = {
    "summaries": "pred|predict(ion|ed)?|hyp|hypothes[ie]s|candidate|generat(ion|ed)|decoded",
    "references": "ref|reference|target|tgt|gold",
}
LIKELY = {  # taken only if no other field could be meant
    "summaries": "summary|headline|output|response|completion|text",
    "references": "summary|summaries|headline|title|highlights|label|text",
}
SOURCE = "source|src|article|document|input|prompt|instruction"
OUTPUT = re.compile("output|pred|generat|hyp|response|completion|answer", re.IGNORECASE)
SEVERAL = {"references", "refs", "targets", "summaries"}  # whose lists are not of tokens
ID = re.compile(r"(?i:(.*[_. -])?(id|idx|index)|[gu]?uid|docid|key)|.*[a-z]I[dD]")
NO_ID = "none"
DISTINCT = 0.9  # the share of a field's values that must differ, for it to tell rows apart
ONE_WORD = re.compile(r"[!-~]*")  # such as a status, a date or a model's name
BROKEN_JSON = re.compile(r"""\[?\s*\{\s*["'][^"']*["']\s*:|\['.*'\]$|b'.*'$|[\[{]$""")  # or a repr


@dataclass(frozen=True)
class TextFile:
    name: str
    rows: list[list[str]]  # only a row of references can have several texts
    field: str | None = None
    id_field: str | None = None
    ids: Sequence[str] = ()
    others: Mapping[str, list[str]] = dataclasses.field(default_factory=dict)  # by field

    @classmethod
    def of(cls, split: Split) -> "TextFile":
        name = f"the {split.name} split of {split.corpus}"
        sources = [row["source"] for row in split.rows]
        return cls(name, [row["targets"] for row in split.rows], others={"source": sources})

    @property
    def filled(self) -> int:
        """The number of rows, without any blank lines at the end."""
        filled = (n for n, row in enumerate(self.rows, 1) if self.field or "".join(row).strip())
        return max(filled, default=0)


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def read_references(files: Sequence[str], field: str | None, id_field: str | None) -> TextFile:
    """Several files as one, in the order of the first."""
    first, *others = read = [_read(file, "references", field, id_field) for file in files]
    count = max(file.filled for file in read)
    first = replace(first, rows=first.rows[:count])
    columns = [_matched(file, first, id_field) for file in others]
    for file, column in zip(others, columns):
        _require_all(file, column, first, "Give each row a reference there, or a blank.")
    rows = [list(chain(row, *(c[n] for c in columns))) for n, row in enumerate(first.rows)]
    return replace(first, rows=rows)


def read_systems(
    files: Sequence[str],
    references: TextFile,
    fields: Sequence[str] = (),
    id_field: str | None = None,
    subset: bool = False,
) -> tuple[list[int], list[list[str]]]:
    """The places of the rows that all the files have, and each file's summaries of those."""
    if len(fields) not in (0, 1, len(files)):
        raise UserError(f"Give --field once, or once for each of {', '.join(files)}.")
    named = fields if len(fields) > 1 else [next(iter(fields), None)] * len(files)
    read = [_read(file, "summaries", field, id_field) for file, field in zip(files, named)]
    if fields and not any(file.field for file in read):
        raise UserError(f"--field is for rows of JSON objects, and {read[0].name} has none.")
    if id_field not in (None, NO_ID, *(file.id_field for file in (references, *read))):
        raise UserError(f'No file has the field "{id_field}", which --id names.')

    columns = [_matched(file, references, id_field) for file in read]
    for file, column in zip(read, columns):
        if (file.name, file.field) == (references.name, references.field) and file.field:
            raise UserError(
                f'The field "{file.field}" of {file.name} would be scored against itself. Name '
                "the two fields with --field and --reference-field."
            )
        if not subset:
            advice = "To score just the rows that it has, labelled as a subset, add --subset."
            _require_all(file, column, references, advice)
        elif not (id_field or references.ids) and _may_count_from_one(column, references):
            raise UserError(
                f"The ids of {file.name} seem to count from 1, but {references.name} is numbered "
                f"from 0. If they do, subtract 1. If not, add --id {file.id_field}."
            )
        require_bare([row[0] for row in file.rows], file.name)
    if not (kept := sorted(set(range(len(references.rows))).intersection(*columns))):
        raise UserError("There are no rows to score.")
    return kept, [[column[place][0] for place in kept] for column in columns]


def _matched(file: TextFile, references: TextFile, id_field: str | None) -> dict[int, list[str]]:
    """The file's rows, by their places in `references`. Rows without ids keep their order."""
    count = len(references.rows)
    if not file.ids:
        if not file.filled <= count <= len(file.rows):
            raise UserError(
                f"{file.name} has {many(len(file.rows), 'row')}, but {references.name} has "
                f"{many(count, 'row')}. Give one line for each row, in the same order and with no "
                'header. Blank lines count. For a subset, give JSON Lines with each row\'s "id".'
            )
        if not id_field:
            _require_agreement(file, range(count), references)
        return dict(enumerate(file.rows[:count]))

    by_place = f"If both are in the same order, add --id {NO_ID}."
    is_same_id = id_field or references.id_field in (None, file.id_field)
    if not is_same_id and file.ids != references.ids:
        raise UserError(
            f'{file.name} has the field "{file.id_field}", and {references.name} has '
            f'"{references.id_field}". If they mean the same, add --id {file.id_field}. {by_place}'
        )
    is_from_one = set(file.ids) == {str(n + 1) for n in range(count)}
    known = references.ids or [str(n + is_from_one) for n in range(count)]
    places = {id: place for place, id in enumerate(known)}
    if (stray := next((id for id in file.ids if id not in places), None)) is not None:
        numbered = "" if references.ids else f", whose rows are numbered from 0 to {count - 1}"
        raise UserError(
            f'{file.name} has a row whose "{file.id_field}" is {stray}. There is none in '
            f"{references.name}{numbered}. Use its ids. {by_place}"
        )
    if not id_field:
        _require_agreement(file, [places[id] for id in file.ids], references)
    return {places[id]: row for id, row in zip(file.ids, file.rows)}


def _may_count_from_one(subset: dict[int, list[str]], references: TextFile) -> bool:
    """Whether its places are 1 to k, or its summaries fit the rows before theirs more often than
    their own. To fit is to share more words."""
    if not subset or 0 in subset:
        return False
    votes = 0
    for place, (summary,) in islice(subset.items(), 200):
        written = set(words(summary, "unicode"))
        before, own = (
            len(written.intersection(words(" ".join(row), "unicode")))
            for row in references.rows[place - 1 : place + 1]
        )
        votes += (before > own) - (own > before)
    return votes > 0 or max(subset) == len(subset)


def _require_agreement(file: TextFile, places: Sequence[int], references: TextFile) -> None:
    """Refuse a match that another field contradicts: a URL, a copied reference or a row number."""
    texts = ["".join(row[:1]) for row in references.rows]
    for name, values in file.others.items():
        distinct = set(values)
        if len(distinct) <= DISTINCT * len(values):
            continue
        first = 0 if "0" in distinct else 1
        numbers = [] if file.ids else [str(first + n) for n in range(len(texts))]
        for theirs in (references.others.get(name, numbers), texts):
            if distinct <= set(theirs) and values != [theirs[place] for place in places]:
                raise UserError(
                    f'By its field "{name}", {file.name} does not line up with {references.name}. '
                    f"Give its rows their ids there, or add --id {shlex.quote(name)} if that is "
                    f"the id. To ignore that field, add --id {file.id_field or NO_ID}."
                )


def _require_all(file: TextFile, rows: dict[int, Any], references: TextFile, advice: str) -> None:
    if lacking := [place for place in range(len(references.rows)) if place not in rows]:
        first = references.ids[lacking[0]] if references.ids else lacking[0]
        raise UserError(
            f"{file.name} lacks {len(lacking):,} of the {len(references.rows):,} rows of "
            f"{references.name}, first the id {first}. {advice}"
        )


def _read(file: str, role: Role, field: str | None, id_field: str | None) -> TextFile:
    name = "standard input" if file == "-" else file
    rows = {place: _only(row) for place, row in _rows(file, name, role).items()}
    if not any(isinstance(row, dict) for row in rows.values()):
        return TextFile(name, [_texts(row, False, place) for place, row in rows.items()])

    objects = {place: dict(_flat(row)) for place, row in rows.items() if row != ""}
    names = list(dict.fromkeys(chain(*objects.values())))
    field = field or _text_field(names, list(objects.values()), role, name)
    several = role == "references" and field.lower() in SEVERAL
    texts = [_texts(_value(row, field, place), several, place) for place, row in objects.items()]
    others = {n: [str(row.get(n)) for row in objects.values()] for n in names if n != field}
    for source in (n for n in others if _is_named(n, SOURCE) and role == "summaries"):
        if all(
            t != given != "" and t.startswith(given) for (t,), given in zip(texts, others[source])
        ):
            raise UserError(
                f'{name}: each "{field}" repeats its "{source}". Save the answer alone.'
            )

    empty = sum(not "".join(row).strip() for row in texts)
    said = f'{name}: {role} from "{field}"' + (f" ({empty:,} empty)" if empty else "")
    if id_field not in (NO_ID, *names):
        id_field = _id_field(names, list(objects.values()), name)
    if id_field is None or id_field == NO_ID:
        print(f"{said}, in the order of its rows.", file=sys.stderr)
        return TextFile(name, texts, field, others=others)
    ids = [str(_value(row, id_field, place)).removesuffix(".0") for place, row in objects.items()]
    repeated, times = Counter(ids).most_common(1)[0]
    if times > 1:
        raise UserError(
            f'{name} has {times:,} rows whose "{id_field}" is {repeated}. Keep one, or name '
            f"another field with --id. To take the rows in their order, add --id {NO_ID}."
        )
    print(f'{said}, with ids from "{id_field}".', file=sys.stderr)
    return TextFile(name, texts, field, id_field, ids, others)


def _only(row: Any) -> Any:
    """A pipeline of transformers puts each row in a list of its own."""
    return row[0] if isinstance(row, list) and len(row) == 1 else row


def _rows(file: str, name: str, role: Role) -> dict[str, Any]:
    """Each row, by the words that say where it is. JSON is often saved under other names, so it is
    known by its content."""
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
        return {f"{name}, item {n}": row for n, row in enumerate(whole, 1)}
    forms = {type(_parsed(line)) for line in lines if line.strip()}
    if isinstance(whole, dict) and forms != {dict}:
        raise UserError(f"{name} is one JSON object. Write one row a line, or an array of rows.")
    if lines and _is_named(lines[0].strip(), *SURE.values(), *LIKELY.values()):
        raise UserError(f'{name}, line 1: "{lines[0].strip()}" is a header. Remove that line.')
    read = _json_line if dict in forms or forms <= {str, list} else _plain_line
    places = (f"{name}, line {n}" for n in range(1, len(lines) + 1))
    return {place: read(line, place) for place, line in zip(places, lines)}


def _check_size(name: str, rows: int, characters: int) -> None:
    if rows > MAX_ROWS or characters > MAX_CHARACTERS:
        raise UserError(
            f"{name} is too large to score. The limits are {MAX_ROWS:,} rows and "
            f"{MAX_CHARACTERS:,} characters."
        )


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=lambda name: None)  # NaN is an empty cell
    except (ValueError, RecursionError):
        return None


def _plain_line(line: str, place: str) -> str:
    if BROKEN_JSON.match(line.strip()):
        raise UserError(
            f"{place}: this starts like JSON or Python, but is not valid JSON. Write each row on "
            "one line, as plain text or with json.dumps."
        )
    if "\t" in line.strip():
        raise UserError(
            f"{place}: a tab inside the text. If tabs separate columns, save each column as a file "
            "of its own. If not, replace them with spaces."
        )
    return line


def _json_line(line: str, place: str) -> Any:
    row = _parsed(line) if line.strip() else ""
    if row is None:
        raise UserError(f"{place}: not a row of JSON, though other lines are.")
    return row


def _flat(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        value = dict(enumerate(value))
    if isinstance(value, dict) and len(path) < MAX_DEPTH:
        for key, inner in value.items():
            yield from _flat(inner, (*path, str(key)))
    elif path:
        yield ".".join(path), value


def _value(row: Fields, field: str, place: str) -> Any:
    if field not in row:
        raise UserError(f'{place}: this row has no field "{field}". It has: {_listed(list(row))}.')
    return row[field]


def _texts(value: Any, several: bool, place: str) -> list[str]:
    is_list = isinstance(value, list) and (several or len(value) == 1)
    texts = ["" if text is None else text for text in (value if is_list else [value])]
    if not all(isinstance(text, str) for text in texts):
        raise UserError(
            f"{place}: this JSON is not one string. Join tokens or sentences into one, and give "
            'several references as {"references": ["...", "..."]}.'
        )
    return texts


def _text_field(names: Sequence[str], rows: Sequence[Fields], role: Role, file: str) -> str:
    """The one field with a SURE name. Or else one with a LIKELY name, if every other field of
    prose is named as the source or as the other side."""

    prose = [name for name in names if any(_is_prose(row.get(name)) for row in rows)]
    if role == "summaries":  # a run that failed leaves its own field empty
        prose += [
            n for n in names if OUTPUT.search(n) and all(r.get(n) in (None, "") for r in rows)
        ]
    likely = [name for name in names if _is_named(name, LIKELY[role])]
    found = [name for name in names if _is_named(name, SURE[role])]
    if not found:
        found = [name for name in names if name in prose + likely and not _is_named(name, SOURCE)]
        has_source = len(likely) > 1 and any(_is_named(name, SOURCE) for name in prose)
        if len(found) > 1 and not has_source:  # a longer "text" is what was summarized
            found = [name for name in found if name.lower() != "text"]
            size = {n.lower(): sum(len(str(row.get(n))) for row in rows) for n in names}
            is_short = any(size.get("text", math.inf) < 1.5 * size[n.lower()] for n in found)
            found = [] if is_short else found
        found = [name for name in found if not _is_named(name, *SURE.values())]
    elif found[0] not in prose:  # as in "target": "en"
        found += [name for name in likely if name in prose]
    if len(found) != 1 or not _is_named(found[0], SURE[role], LIKELY[role]):
        raise UserError(
            f"Which field of {file} holds the {role}? It has: {_listed(names)}. Say which with "
            f"{FLAGS[role]}, as in {FLAGS[role]} {found[0] if len(found) == 1 else 'NAME'}."
        )
    return found[0]


def _is_prose(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(item, str) for item in value)
    return isinstance(value, str) and not ONE_WORD.fullmatch(value)


def _id_field(names: Sequence[str], rows: Sequence[Fields], file: str) -> str | None:
    values = {n: len({str(row.get(n)) for row in rows}) for n in names if ID.fullmatch(n)}
    found = [name for name, count in values.items() if count == len(rows)]
    found = found or [name for name, count in values.items() if count > 1]  # unlike a model's id
    if len(found) > 1:
        raise UserError(
            f"Which field of {file} says what row each is: {_listed(found)}? Say which, as in --id "
            f"{found[0]}. To take the rows in their order, add --id {NO_ID}."
        )
    return next(iter(found), None)


def _is_named(name: str, *patterns: str) -> bool:
    return bool(re.fullmatch(f"({'|'.join(patterns)})(_text|_summary)?s?", name, re.IGNORECASE))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:20]) + ", ..." * (len(names) > 20) or "no field"
