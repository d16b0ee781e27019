"""Reading a user's text file."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from sumbook.errors import UserError

MAX_LINE = 5_000_000  # characters: more than the longest novels


def read_lines(path: str | Path | None) -> Iterator[str]:
    """The lines of a UTF-8 file, or of standard input for None or "-", without their ends. A file
    named `*.gz` is unpacked.

    Only LF, CRLF and CR end a line. A form feed or U+2028 does not, as it would in `splitlines`.
    """
    piped = path is None or str(path) == "-"
    name = "Standard input" if piped else str(path)
    try:
        with open(sys.stdin.fileno() if piped else name, "rb", closefd=not piped) as file:
            yield from lines_of(file, name)
    except OSError as error:
        raise UserError(f"Cannot read {name}: {error.strerror}.") from None


def lines_of(file: IO[bytes], name: str) -> Iterator[str]:
    """`read_lines` for a file that is already open."""
    stream: Any = gzip.GzipFile(fileobj=file) if is_gzip(name) else file
    try:
        with io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
                line = line.removesuffix("\n")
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


def is_gzip(name: str) -> bool:
    return name.lower().endswith(".gz")


def too_long(place: str) -> UserError:
    return UserError(f"{place}: longer than the limit of {MAX_LINE:,} characters.")
