"""Write a headline for each line of text or, with --model articles, a summary of an article.

The headline models expect the first sentence of a news story in English. A headline takes its
capitals and its whole numbers from the text, and keeps its negations. These small models can still
garble a story.

`articles` reads all the input as one article, and gives the whole sentences of it that its own
summary draws on. --tokens shows that summary.

HTML, Markdown, a title, a byline and a dateline are not read. A table or JSON is refused. A blank
line gives a blank line. So does one in another language, and a message names it. A text may hold up
to 1,000,000 characters.

Lines are answered 512 at a time, so input of any size takes the same memory. At a terminal, or with
--batch-size 1, each is answered as it arrives.

example:
  echo "Heavy rain closed the main harbour on Monday, officials said." | sumbook summarize --beam 5
  sumbook summarize --model articles article.txt
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from sumbook.choices import ARTICLES_MODEL, DEFAULT_MODEL, LONGEST_TEXT
from sumbook.cli._shared import add_device, add_model, add_own_variant, add_settings
from sumbook.errors import UserError

if TYPE_CHECKING:
    from sumbook.experiments.runs.headlines import Article, Headlines

Named = tuple[str, "Article | None"]

LINES_AT_ONCE = 512
MOST_HYPOTHESES = 20_000  # --batch-size × beam
LONG_LINE = 1000  # characters, which few paragraphs of news reach
WRAPPED = "This ends no sentence, and each line is read alone. If all are one story, add --whole."


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", help="default: standard input")
    add_model(parser, DEFAULT_MODEL)
    unit = parser.add_mutually_exclusive_group()
    unit.add_argument("--whole", action="store_true", help="read all the input as one text")
    unit.add_argument("--lines", action="store_true", help="read each line as a text of its own")
    parser.add_argument(
        "--tokens",
        action="store_true",
        help="read and write as for a test set: the model's own tokens, with none of these rules",
    )
    parser.add_argument("--beam", metavar="K", type=int, help="default: the model's own")
    parser.add_argument("--batch-size", metavar="N", type=int, help="lines decoded together")
    add_settings(parser, "a decoding setting")
    add_device(parser)
    add_own_variant(parser)


def run(args: argparse.Namespace) -> None:
    from sumbook.experiments.chapter.parameters import parse_settings
    from sumbook.experiments.runs import model_files, variants
    from sumbook.experiments.runs.headlines import QUOTED, Headlines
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

    typed = args.file in (None, "-") and sys.stdin.isatty()
    if args.whole or (headlines.quotes and not args.lines):
        if typed:
            tell("", "Paste the text, and end with Ctrl-D on a line of its own.")
        texts: Iterable[tuple[str, str]] = [("", text := read_whole(args.file))]
        if not args.whole and sum(len(line) > LONG_LINE for line in text.split("\n")) > 1:
            tell("", "All the lines are read as one article. If each is one, add --lines.")
    else:
        texts = numbered(read_prose(args.file), hint=not args.lines)
    at_once = 1 if typed or args.batch_size == 1 else LINES_AT_ONCE
    for chunk in chunks(accepted(texts, headlines), at_once):
        names, articles = zip(*chunk)
        for name, best in zip(names, headlines.n_best(articles, 1, args.batch_size)):
            print(best[0].text if best else "", flush=True)
            if best and best[0].quoted:
                tell(name, QUOTED)


def tell(name: str, message: str) -> None:
    print(f"{name}: {message}" if name else message, file=sys.stderr)


def numbered(lines: Iterable[str], hint: bool) -> Iterator[tuple[str, str]]:
    """Each line with its name. A line without a stop, before one that has one, is part of a story:
    its title, or the start of a wrapped sentence."""
    from sumbook.usertext.sentences import HAS_STOP

    unfinished = ""
    for number, line in enumerate(lines, 1):
        name = f"Line {number}"
        if hint and line.strip():
            if not HAS_STOP.search(line):
                unfinished = unfinished or name
            elif unfinished:
                tell(unfinished, WRAPPED)
                hint = False
        yield name, line


def accepted(texts: Iterable[tuple[str, str]], headlines: "Headlines") -> Iterator[Named]:
    """What the model reads of each text, or None if it cannot. The text itself is not kept."""
    advice = "" if headlines.writes_sentences else f" For an article, use --model {ARTICLES_MODEL}."
    for name, text in texts:
        if len(text) > LONGEST_TEXT:
            raise UserError(f"{name} is longer than {LONGEST_TEXT:,} characters.")
        article = headlines.accept(text)
        if article and article.read < article.size:
            tell(name, article.extent + advice)
            advice = ""
        elif not article and text.strip():
            tell(name, headlines.refusal)
        yield name, article


def chunks(items: Iterable[Named], size: int) -> Iterator[list[Named]]:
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
