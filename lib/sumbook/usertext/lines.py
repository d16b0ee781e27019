"""Reading a user's text file."""

import gzip
import io
import itertools
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sumbook.errors import UserError

MAX_LINE = 5_000_000  # characters: more than the longest novels


def read_lines(path: str | Path | None, *, header: bool = False) -> Iterator[str]:
    """The lines of a UTF-8 file, or of standard input for None or "-", without their ends. A
    gzipped file is unpacked, whatever its name.

    LF or CRLF ends a line, and a lone CR inside one reads as a space. CR ends the lines of a file
    that has no LF, and of a table whose `header` ends in CR, as its cells may hold LF. A form feed
    or U+2028 ends no line, as it would in `splitlines`.
    """
    piped = path is None or str(path) == "-"
    name = "Standard input" if piped else str(path)
    try:
        with open(sys.stdin.fileno() if piped else name, "rb", closefd=not piped) as file:
            yield from lines_of(file, name, header=header)
    except OSError as error:
        raise UserError(f"Cannot read {name}: {error.strerror}.") from None


def lines_of(file: Any, name: str, *, header: bool = False) -> Iterator[str]:
    """`read_lines` for a file that is already open, in binary mode and with a buffer."""
    stream: Any = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    try:
        with io.TextIOWrapper(stream, encoding="utf-8-sig", newline="") as text:
            pieces = iter(lambda: text.readline(MAX_LINE + 2), "")
            for number, line in enumerate(_lines(pieces, name, header), 1):
                if len(line) > MAX_LINE:
                    raise too_long(f"{name}, line {number}")
                if "\0" in line:  # UTF-16, or not text at all
                    raise UserError(
                        f"{name}, line {number}: a NUL character, so this is not UTF-8 text. Save "
                        "it as UTF-8 and try again."
                    )
                yield line
    except UnicodeDecodeError:
        raise UserError(f"{name} is not UTF-8 text. Save it as UTF-8 and try again.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(f"Cannot read {name}: it is cut off or damaged ({error}).") from None


def _lines(pieces: Iterator[str], name: str, header: bool) -> Iterator[str]:
    """Join into lines the `pieces` of a file, which each end at any of LF, CRLF and CR."""
    line = _up_to_lf(pieces)
    has_lone_cr = "\r" in "".join(line).strip("\r\n")
    if line and (not line[-1].endswith("\n") or (header and has_lone_cr)):
        yield from (piece.rstrip("\r\n") for piece in itertools.chain(line, pieces))
        return
    if has_lone_cr:
        if not (following := next(pieces, "")):
            raise UserError(
                f"{name}, line 1: it holds a carriage return (CR) and no line follows, so it may "
                "be one line or several. Save the file with one kind of line end."
            )
        pieces = itertools.chain([following], pieces)
    while line:
        text = "".join(line)
        if text.endswith("\n") or len(text) <= MAX_LINE + 1:  # or it is too long, and refused
            text = text.rstrip("\r\n")
        yield text.replace("\r", " ")
        line = _up_to_lf(pieces)


def _up_to_lf(pieces: Iterator[str]) -> list[str]:
    taken, size = [], 0
    for piece in pieces:
        taken.append(piece)
        size += len(piece)
        if piece.endswith("\n") or size > MAX_LINE + 1:
            break
    return taken


def too_long(place: str) -> UserError:
    return UserError(f"{place}: longer than the limit of {MAX_LINE:,} characters.")
