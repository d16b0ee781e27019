"""Make one web page of a chapter that papermill or Jupyter has executed.

The page is written beside the notebook, as NAME.html. It needs no server, kernel or network.
`sumbook run` makes it by itself.

example:
  sumbook page out.ipynb
"""

import argparse
from pathlib import Path


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notebook", metavar="NOTEBOOK", type=Path, help="saved with its outputs")


def run(args: argparse.Namespace) -> None:
    from sumbook.display.chapter.webpage import read_executed, write_webpage

    print(write_webpage(read_executed(args.notebook), args.notebook))
