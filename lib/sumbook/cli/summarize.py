"""Write one summary for each line of raw text.

A summary takes its capitals, numbers and punctuation from its source, and holds no number that the
source lacks. These small models can still garble a story. They expect the first sentence of a news
story in English. A model that was trained on whole articles expects one, and writes sentences.

A blank line gives a blank line. So does one in which the model knows under a fifth of the words,
and a message names it. A line may hold up to 1,000,000 characters. A table or JSON is refused.

Lines are answered 512 at a time, so input of any size takes the same memory. At a terminal, or with
--batch-size 1, each is answered as it arrives.

example:
  echo "Heavy rain closed the main harbour on Monday, officials said." | sumbook summarize --beam 5
"""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from sumbook.choices import DEFAULT_MODEL, LONGEST_TEXT
from sumbook.cli._shared import add_device, add_model, add_own_variant, add_settings
from sumbook.errors import UserError

if TYPE_CHECKING:
    from sumbook.experiments.runs.headlines import Article, Headlines

LINES_AT_ONCE = 512
MOST_HYPOTHESES = 20_000  # --batch-size × beam


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", help="default: standard input")
    add_model(parser, DEFAULT_MODEL)
    parser.add_argument("--whole", action="store_true", help="read all the input as one article")
    parser.add_argument(
        "--tokens",
        action="store_true",
        help="write as for a test set: the model's own tokens, with no rule on numbers or length",
    )
    parser.add_argument("--beam", metavar="K", type=int, help="default: the model's own")
    parser.add_argument("--batch-size", metavar="N", type=int, help="lines decoded together")
    add_settings(parser, "a decoding setting")
    add_device(parser)
    add_own_variant(parser)


def run(args: argparse.Namespace) -> None:
    from sumbook.experiments.chapter.parameters import parse_settings
    from sumbook.experiments.runs import model_files, variants
    from sumbook.experiments.runs.headlines import Headlines
    from sumbook.experiments.runs.writer import Writer
    from sumbook.usertext.prose import read_prose, read_whole

    if args.batch_size is not None and args.batch_size < 1:
        raise UserError(f"--batch-size must be 1 or more, not {args.batch_size}.")
    settings = parse_settings(args.settings) | ({} if args.beam is None else {"beam": args.beam})
    variants.allow(args.variant)
    writer = Writer.load(model_files.chosen(args.model), args.device)
    headlines = Headlines(writer, settings, args.tokens)
    beam = writer.decoding(settings).recipe.beam
    if min(args.batch_size or 1, LINES_AT_ONCE) * beam > MOST_HYPOTHESES:
        raise UserError(f"--batch-size times the beam may be up to {MOST_HYPOTHESES:,}.")

    if args.whole:  # a blank line ends a paragraph, and a single line break does not
        paragraphs = re.split(r"\n\s*\n", read_whole(args.file))
        texts: Iterable[tuple[str, str]] = [
            ("The article", "\n".join(text.replace("\n", " ") for text in paragraphs))
        ]
    else:
        if headlines.writes_sentences:
            print("Each line is read as an article. If all are one, add --whole.", file=sys.stderr)
        texts = ((f"Line {n}", line) for n, line in enumerate(read_prose(args.file), 1))
    typed = args.file in (None, "-") and sys.stdin.isatty()
    at_once = 1 if typed or args.batch_size == 1 else LINES_AT_ONCE
    for chunk in chunks((accept(*named, headlines) for named in texts), at_once):
        print(*headlines.write(chunk, args.batch_size), sep="\n", flush=True)


def accept(name: str, text: str, headlines: "Headlines") -> "Article | None":
    """What the model reads of a text, or None if it cannot. The text itself is not kept."""
    from sumbook.experiments.runs.headlines import NO_SUMMARY
    from sumbook.usertext.detokenize import spellings

    if len(text) > LONGEST_TEXT:
        raise UserError(f"{name} is longer than {LONGEST_TEXT:,} characters.")
    article = headlines.accept(text)
    if article and article.tokens.cut:
        read, size = len(article.spellings), len(spellings(text, len(text)))
        print(f"{name}: the model reads its first {read} tokens, of {size:,}.", file=sys.stderr)
    elif not article and text.strip():
        print(f"{name}: {NO_SUMMARY}", file=sys.stderr)
    return article


def chunks(items: Iterable["Article | None"], size: int) -> Iterator[list["Article | None"]]:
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
