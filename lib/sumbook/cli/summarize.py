"""Write one summary for each line of raw text.

A blank line gives a blank line. Summaries are in the model's own tokens: lower case, and # for
each digit if it was trained on Gigaword. The committed models expect the first sentence of a
news story; for a shorter text, add --set min_length=3. A line may hold up to 1,000,000 characters.

example:
  echo "Heavy rain closed the main harbour on Monday, officials said." | sumbook summarize --beam 5
"""

import argparse
import io
import itertools
import sys

from sumbook.cli._shared import add_device, add_settings
from sumbook.errors import UserError

LINES_AT_ONCE = 512
LONGEST_LINE = 1_000_000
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


def run(args: argparse.Namespace) -> None:
    from sumbook.chapter.parameters import parse_settings
    from sumbook.runs.writer import Writer
    from sumbook.text.lines import read_lines

    if args.batch_size is not None and args.batch_size < 1:
        raise UserError(f"--batch-size must be 1 or more, not {args.batch_size}.")
    settings = parse_settings(args.settings) | ({} if args.beam is None else {"beam": args.beam})
    writer = Writer.load(args.model, args.device).decoding(settings)

    if isinstance(sys.stdout, io.TextIOWrapper):  # a pointer can copy any word of the input
        sys.stdout.reconfigure(encoding="utf-8")
    fewest = 0 if "min_length" in settings else writer.recipe.min_length
    lines = enumerate(read_lines(args.file), 1)
    at_once = 1 if args.file is None and sys.stdin.isatty() else LINES_AT_ONCE
    while chunk := list(itertools.islice(lines, at_once)):
        for number, line in chunk:
            if len(line) > LONGEST_LINE:
                raise UserError(f"Line {number} is longer than {LONGEST_LINE:,} characters.")
            if (source := writer.read(line)).cut:
                read = len(source.words) - writer.recipe.mark_source_end
                print(f"Line {number}: the model reads its first {read} tokens.", file=sys.stderr)
            elif line.strip() and len(source.words) <= fewest:
                print(TOO_SHORT.format(number=number, fewest=fewest), file=sys.stderr)
                fewest = 0  # once is enough
        for summary in writer.summarize([line for _, line in chunk], args.batch_size):
            print(summary, flush=True)
