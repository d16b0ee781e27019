"""Reading a user's text file."""

import sys
from collections.abc import Iterator
from pathlib import Path

from sumbook.errors import UserError


def read_lines(path: str | Path | None) -> Iterator[str]:
    """The lines of a UTF-8 file, or of standard input for None or "-", without their ends.

    Only LF, CRLF and CR end a line. A form feed or U+2028 does not, as it would in `splitlines`.
    """
    piped = path is None or str(path) == "-"
    name = "Standard input" if piped else str(path)
    try:
        with open(
            sys.stdin.fileno() if piped else name, encoding="utf-8-sig", closefd=not piped
        ) as file:
            for line in file:
                yield line.removesuffix("\n")
    except UnicodeDecodeError:
        raise UserError(f"{name} is not UTF-8 text. Save it as UTF-8 and try again.") from None
    except OSError as error:
        raise UserError(f"Cannot read {name}: {error.strerror}.") from None
