"""Label a film review, and show the sentences on which the label rests.

The whole input is one review, of up to 1,000,000 characters. A blank line or a <br /> tag ends a
sentence; a single line break does not. Each sentence is printed after its score, and the top ones
are marked with >. A terminal also shows them in bold, with their strongest words underlined,
unless NO_COLOR is set.

example:
  echo "I saw it on Friday. The acting is superb. It is set in Rome." | sumbook explain --top 1
"""

import argparse
import io
import json
import os
import re
import sys
from typing import Any

from sumbook.choices import LONGEST_TEXT
from sumbook.cli._shared import add_device, add_own_variant

STRONG = 0.5  # a word is underlined if it scores this share of the best in its sentence
CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")  # those that are not white space


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", help="default: standard input")
    parser.add_argument("--top", metavar="M", type=int, default=2, help="sentences (default: 2)")
    parser.add_argument("--json", action="store_true", help="print JSON, with word scores too")
    parser.add_argument(
        "--model", default="denil2014", help="a chapter or a run's folder (default: denil2014)"
    )
    add_device(parser)
    add_own_variant(parser)


def run(args: argparse.Namespace) -> None:
    from sumbook.runs import own
    from sumbook.runs.reader import Reader
    from sumbook.text.lines import read_lines

    own.allow(args.variant)
    reader = Reader.load(args.model, args.device)
    lines, size = [], -1
    for line in read_lines(args.file):
        lines.append(line)
        if (size := size + len(line) + 1) > LONGEST_TEXT:
            break  # `explain` refuses it, so the rest need not be read
    found = reader.explain("\n".join(lines), args.top)
    if args.json:
        print(json.dumps(found))
        return
    if isinstance(sys.stdout, io.TextIOWrapper):  # the review's own text is printed
        sys.stdout.reconfigure(encoding="utf-8")
    styled = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(f"{found['label']} (probability {found['probability']:.3f})\n")
    for sentence in found["sentences"]:
        text = CONTROLS.sub("\ufffd", sentence["text"])  # a review may not drive the terminal
        if styled and sentence["selected"]:
            text = highlighted(text, sentence["words"])
        mark = ">" if sentence["selected"] else " "
        print(mark, f"{sentence['score']:6.3f} ", " ".join(text.split()))


def highlighted(text: str, words: list[dict[str, Any]]) -> str:
    floor = STRONG * max((word["score"] for word in words), default=0)
    parts, done = [], 0
    for word in words:
        if word["score"] > floor:
            start, end = word["start"], word["start"] + len(word["text"])
            parts += [text[done:start], f"\x1b[4m{text[start:end]}\x1b[24m"]
            done = end
    return f"\x1b[1m{''.join(parts)}{text[done:]}\x1b[0m"
