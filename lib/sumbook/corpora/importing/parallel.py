"""Text files whose lines belong together."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from sumbook.errors import UserError


def side_by_side(names: Sequence[str], files: Sequence[Iterable[str]]) -> Iterator[tuple[str, ...]]:
    """One line of each file. Blank lines count, but one file may end in more than another."""
    rows = itertools.zip_longest(*files)
    for number, lines in enumerate(rows):
        if None not in lines:
            yield lines
            continue
        counts, has_text = [number] * len(names), False
        for rest in itertools.chain([lines], rows):
            counts = [count + (line is not None) for count, line in zip(counts, rest)]
            has_text = has_text or any(line and line.strip() for line in rest)
        if has_text:
            sizes = ", ".join(f"{name} has {count:,}" for name, count in zip(names, counts))
            raise UserError(
                f"Parallel files need the same number of lines, but {sizes}. Look for a header, "
                "a stray blank line, or a text that runs over two lines."
            )
