"""Execute the book's notebooks and build its web site.

Chapters run at the smoke scale, with no corpus but the sample. A cell that raises, a Sphinx
warning, or a path of this machine on a page fails the build, and the previous site stays.

With --only, the other pages keep just their headings and labels, so links to them still work.
If a page takes a glued value or a documented object from another, name both.

examples:
  sumbook build
  sumbook build --only rush2015 scoring
"""

import argparse
from pathlib import Path

from sumbook import paths


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--only",
        nargs="+",
        action="extend",
        metavar="PAGE",
        help="build just these pages, named without folder or suffix",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="the site's folder (default: _build/html, or _build/preview with --only)",
    )


def run(args: argparse.Namespace) -> None:
    from sumbook.site import build

    root = paths.BOOK.parent
    out = args.out or root / "_build" / ("preview" if args.only else "html")
    for page in build(root, out.expanduser().absolute(), args.only):
        print(page)
