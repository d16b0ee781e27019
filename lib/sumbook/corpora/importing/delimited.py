"""CSV and TSV, as spreadsheets and scripts save them."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sumbook.corpora.importing.columns import SOURCES, TARGETS_OR_LABELS, Wanted, plain, positions
from sumbook.corpora.importing.entries import Cells, InputTable
from sumbook.corpora.importing.lists import unprinted
from sumbook.errors import UserError
from sumbook.usertext.lines import MAX_LINE, read_lines, too_long

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # lines
LONGEST_HEADER = 100_000  # characters


def read_delimited(path: Path, wanted: Wanted) -> InputTable:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_LINE))  # `rows` keeps a lower one
    sheet = _find_header(path, wanted)
    place = sheet.place(sheet.header_line)
    positions(wanted.among(sheet.header, place), list(map(plain, sheet.header)), place)
    if sheet.separator == "\t" and _quotes_are_text(sheet):
        sheet = replace(sheet, quoted=False)
    how = "" if sheet.quoted else "; quotation marks are read as text"
    return InputTable.of(str(path), _cells(sheet), wanted, how)


@dataclass(frozen=True)
class _Sheet:
    path: Path
    separator: str
    header: list[str]
    header_line: int
    quoted: bool = True

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """The first line and the cells of each row that is not blank."""
        start, size = self.header_line + 1, 0

        def lines() -> Iterator[str]:
            nonlocal size
            for line in itertools.islice(
                read_lines(self.path, header=True), self.header_line, None
            ):
                if (size := size + len(line) + 1) > MAX_LINE + 1:
                    raise too_long(f"{self.place(start)}, perhaps for want of a closing quote")
                yield line + "\n"

        reader = _reader(lines(), self.separator, self.quoted)
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield start, cells
                start, size = self.header_line + reader.line_num + 1, 0
        except csv.Error as error:
            raise UserError(
                f"{self.place(start)}: a quoted cell is not closed as it should be ({error}). "
                'Inside one, write " as "".'
            ) from None


def _reader(lines: Iterable[str], separator: str, quoted: bool = True, strict: bool = True) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict
    )


def _find_header(path: Path, wanted: Wanted) -> _Sheet:
    """The first line that names the columns, under any separator. Titles may stand above it."""
    separators, tried = SEPARATORS, []
    lines = ((n, line) for n, line in enumerate(read_lines(path, header=True), 1) if line.strip())
    for number, line in itertools.islice(lines, HEADER_WITHIN):
        if hint := re.fullmatch(r'"?sep=([^"\s]|\t)"?[,;\s]*', line, re.IGNORECASE):  # for Excel
            separators = hint[1]
            continue
        for separator in separators:
            cells = next(_reader([line[:LONGEST_HEADER]], separator, strict=False))
            tried.append(_Sheet(path, separator, cells, number))
            if wanted.choices(cells):
                return tried[-1]
    if not tried:
        raise UserError(f"{path} is empty.")
    return max(tried, key=_likeness)  # for the message


def _likeness(sheet: _Sheet) -> tuple[bool, bool]:
    names = {plain(cell) for cell in sheet.header} - {""}
    return len(names) > 1, not names.isdisjoint([*SOURCES, *TARGETS_OR_LABELS])


def _quotes_are_text(sheet: _Sheet) -> bool:
    """Spreadsheets quote the cells of a TSV file, and most scripts do not. It is the second kind
    if each line is a whole row, and reading it as the first kind fails or joins lines."""
    lines = 0
    for _, cells in replace(sheet, quoted=False).rows():
        if len(cells) != len(sheet.header):
            return False
        lines += 1
    try:
        return lines != sum(len(cells) == len(sheet.header) for _, cells in sheet.rows())
    except UserError:
        return True


def _cells(sheet: _Sheet) -> Iterator[Cells]:
    header = tuple(map(plain, sheet.header))
    width = 1 + max(index for index, name in enumerate(header) if name)
    for line, cells in sheet.rows():
        if len(cells) < width or any(map(str.strip, cells[len(header) :])):
            found = f"{len(cells)} cells" if len(cells) > 1 else "1 cell"
            raise UserError(
                f"{sheet.place(line)}: {found}, but the header "
                f"has {width}. A cell that holds {sheet.separator!r} or a line break needs "
                "quotation marks."
            )
        if not all(len(cell) < 200 and plain(cell) == name for cell, name in zip(cells, header)):
            yield sheet.place(line), header, list(map(unprinted, cells))
