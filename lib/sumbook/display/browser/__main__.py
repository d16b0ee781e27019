"""Export the committed models for the browser. The book's build runs this."""

import argparse
from pathlib import Path

from sumbook.choices import ARTICLES_MODEL
from sumbook.display.browser.answers import committed, load
from sumbook.display.browser.export import export
from sumbook.errors import UserError

parser = argparse.ArgumentParser("python -m sumbook.display.browser", description=__doc__)
parser.add_argument("out", type=Path, help="gets one folder for each model")
parser.add_argument("chapters", nargs="*", help="default: all")
args = parser.parse_args()
try:
    for chapter in args.chapters or [*committed(), ARTICLES_MODEL]:
        export(load(chapter), args.out / chapter)
except UserError as error:
    parser.error(str(error))
