"""Label a film review, and show the sentences on which the label rests.

The whole input is one review, of up to 1,000,000 characters. A blank line or a <br /> tag ends a
sentence; a single line break does not. Each sentence is printed after its score, and whether it
argues for the label or against it. The top ones are marked with >. A terminal also shows them in
bold, with their strongest words underlined, unless NO_COLOR is set. The book's model reads
English: a review in another language gets a message, and no label.

example:
  echo "I saw it on Friday. The acting is superb. It is set in Rome." | sumbook explain --top 1
"""

import argparse
import json
import os
import sys
from typing import Any

from sumbook.cli._shared import add_device, add_model, add_own_variant
from sumbook.cli._terminal import Styled

STRONG = 0.5  # a word is underlined if it scores this share of the best in its sentence


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", help="default: standard input")
    parser.add_argument("--top", metavar="M", type=int, default=2, help="sentences (default: 2)")
    parser.add_argument("--json", action="store_true", help="print JSON, with word scores too")
    add_model(parser, "denil2014")
    add_device(parser)
    add_own_variant(parser)


def run(args: argparse.Namespace) -> None:
    from sumbook.experiments.runs import model_files, variants
    from sumbook.experiments.runs.reader import Reader
    from sumbook.usertext.prose import read_whole

    variants.allow(args.variant)
    reader = Reader.load(model_files.chosen(args.model), args.device)
    found = reader.explain(read_whole(args.file), args.top)
    if args.json:
        print(json.dumps(found))
        return
    styled = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(f"{found['label']} (probability {found['probability']:.3f})\n")
    for sentence in found["sentences"]:
        text = sentence["text"]
        if styled and sentence["selected"]:
            text = highlighted(text, sentence["words"])
        mark = ">" if sentence["selected"] else " "
        side = "for" if sentence["supports"] else "against"
        line = f"{mark} {sentence['score']:6.3f}  {side:7}  {' '.join(text.split())}\n"
        sys.stdout.write(Styled(line))  # `explain` has taken the review's own escapes out


def highlighted(text: str, words: list[dict[str, Any]]) -> str:
    floor = STRONG * max((word["score"] for word in words), default=0)
    parts, done = [], 0
    for word in words:
        if word["score"] > floor:
            start, end = word["start"], word["start"] + len(word["text"])
            parts += [text[done:start], f"\x1b[4m{text[start:end]}\x1b[24m"]
            done = end
    return f"\x1b[1m{''.join(parts)}{text[done:]}\x1b[0m"
