"""Write one summary for each line of raw text.

A blank line gives a blank line. So does one in which the model knows under a fifth of the words,
and a message names it. Summaries are in the model's own tokens: lower case, and # for each digit
if it was trained on Gigaword. The committed models expect the first sentence of a news story in
English. A line may hold up to 1,000,000 characters. A table or JSON is refused.

Lines are answered 512 at a time, so input of any size takes the same memory. At a terminal, or with
--batch-size 1, each is answered as it arrives.

example:
  echo "Heavy rain closed the main harbour on Monday, officials said." | sumbook summarize --beam 5
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from sumbook.choices import LONGEST_TEXT
from sumbook.cli._shared import add_device, add_model, add_own_variant, add_settings
from sumbook.errors import UserError

if TYPE_CHECKING:
    from sumbook.experiments.runs.writer import Writer
    from sumbook.text.reading import Tokens

LINES_AT_ONCE = 512
MOST_HYPOTHESES = 20_000  # --batch-size × beam


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", help="default: standard input")
    add_model(parser, "nallapati2016")
    parser.add_argument("--beam", metavar="K", type=int, help="default: the model's own")
    parser.add_argument("--batch-size", metavar="N", type=int, help="lines decoded together")
    add_settings(parser, "a decoding setting")
    add_device(parser)
    add_own_variant(parser)


def run(args: argparse.Namespace) -> None:
    from sumbook.display.chapter.parameters import parse_settings
    from sumbook.experiments.runs import model_files, variants
    from sumbook.experiments.runs.writer import Writer
    from sumbook.text.prose import read_prose

    if args.batch_size is not None and args.batch_size < 1:
        raise UserError(f"--batch-size must be 1 or more, not {args.batch_size}.")
    settings = parse_settings(args.settings) | ({} if args.beam is None else {"beam": args.beam})
    variants.allow(args.variant)
    writer = Writer.load(model_files.chosen(args.model), args.device).decoding(settings)
    if min(args.batch_size or 1, LINES_AT_ONCE) * writer.recipe.beam > MOST_HYPOTHESES:
        raise UserError(f"--batch-size times the beam may be up to {MOST_HYPOTHESES:,}.")

    typed = args.file in (None, "-") and sys.stdin.isatty()
    at_once = 1 if typed or args.batch_size == 1 else LINES_AT_ONCE
    for chunk in chunks(sources(read_prose(args.file), writer), at_once):
        print(*writer.answer(chunk, args.batch_size), sep="\n", flush=True)


def sources(lines: Iterable[str], writer: "Writer") -> Iterator["Tokens | None"]:
    """Each line as the model reads it, or None if it cannot. The text itself is not kept."""
    from sumbook.experiments.runs.writer import NO_SUMMARY

    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_TEXT:
            raise UserError(f"Line {number} is longer than {LONGEST_TEXT:,} characters.")
        source = writer.accept(line)
        if source and source.cut:
            read = len(source.words) - writer.recipe.mark_source_end
            print(f"Line {number}: the model reads its first {read} tokens.", file=sys.stderr)
        elif not source and line.strip():
            print(f"Line {number}: {NO_SUMMARY}", file=sys.stderr)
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
