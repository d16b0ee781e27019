"""Write one summary for each line of raw text.

A blank line gives a blank line. Summaries are in the model's own tokens: lower case, and # for
each digit if it was trained on Gigaword. The committed models expect the first sentence of a
news story; for a shorter text, add --set min_length=3. A line may hold up to 1,000,000 characters.

Lines are answered 512 at a time, so input of any size takes the same memory. At a terminal, or with
--batch-size 1, each is answered as it arrives.

example:
  echo "Heavy rain closed the main harbour on Monday, officials said." | sumbook summarize --beam 5
"""

import argparse
import io
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from sumbook.choices import LONGEST_TEXT
from sumbook.cli._shared import add_device, add_own_variant, add_settings
from sumbook.errors import UserError

if TYPE_CHECKING:
    from sumbook.corpora.pairs import Tokens
    from sumbook.runs.writer import Writer

LINES_AT_ONCE = 512
MOST_HYPOTHESES = 20_000  # --batch-size × beam
TOO_SHORT = (
    "Line {number} is short. This model writes at least {fewest} words, so it will invent some. "
    "Try --set min_length=3."
)


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", help="default: standard input")
    parser.add_argument(
        "--model",
        default="nallapati2016",
        help="a chapter or a run's folder (default: %(default)s)",
    )
    parser.add_argument("--beam", metavar="K", type=int, help="default: the model's own")
    parser.add_argument("--batch-size", metavar="N", type=int, help="lines decoded together")
    add_settings(parser, "a decoding setting")
    add_device(parser)
    add_own_variant(parser)


def run(args: argparse.Namespace) -> None:
    from sumbook.chapter.parameters import parse_settings
    from sumbook.runs import own
    from sumbook.runs.writer import Writer
    from sumbook.text.lines import read_lines

    if args.batch_size is not None and args.batch_size < 1:
        raise UserError(f"--batch-size must be 1 or more, not {args.batch_size}.")
    settings = parse_settings(args.settings) | ({} if args.beam is None else {"beam": args.beam})
    own.allow(args.variant)
    writer = Writer.load(args.model, args.device).decoding(settings)
    if min(args.batch_size or 1, LINES_AT_ONCE) * writer.recipe.beam > MOST_HYPOTHESES:
        raise UserError(f"--batch-size times the beam may be up to {MOST_HYPOTHESES:,}.")

    if isinstance(sys.stdout, io.TextIOWrapper):  # a pointer can copy any word of the input
        sys.stdout.reconfigure(encoding="utf-8")
    fewest = 0 if "min_length" in settings else writer.recipe.min_length
    typed = args.file in (None, "-") and sys.stdin.isatty()
    at_once = 1 if typed or args.batch_size == 1 else LINES_AT_ONCE
    for chunk in chunks(sources(read_lines(args.file), writer, fewest), at_once):
        written = iter(writer.write([source for source in chunk if source], args.batch_size))
        print(*(next(written) if source else "" for source in chunk), sep="\n", flush=True)


def sources(lines: Iterable[str], writer: "Writer", fewest: int) -> Iterator["Tokens | None"]:
    """Each line as the model reads it, or None if it is blank. The text itself is not kept."""
    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_TEXT:
            raise UserError(f"Line {number} is longer than {LONGEST_TEXT:,} characters.")
        source = writer.read(line) if line.strip() else None
        if source and source.cut:
            read = len(source.words) - writer.recipe.mark_source_end
            print(f"Line {number}: the model reads its first {read} tokens.", file=sys.stderr)
        elif source and len(source.words) <= fewest:
            print(TOO_SHORT.format(number=number, fewest=fewest), file=sys.stderr)
            fewest = 0  # once is enough
        yield source


def chunks(items: Iterable["Tokens | None"], size: int) -> Iterator[list["Tokens | None"]]:
    """The lines before a bad one are still answered."""
    chunk = []
    try:
        for item in items:
            chunk.append(item)
            if len(chunk) == size:
                yield chunk
                chunk = []
    except UserError:
        if chunk:
            yield chunk
        raise
    if chunk:
        yield chunk
