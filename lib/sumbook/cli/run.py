"""Execute a chapter through papermill: train its models, score them and keep the records.

parameters:
  scale       smoke (the default, which takes seconds), cpu, gpu or paper
  corpus      a corpus's name; by default the scale's own
  fetch       true downloads that corpus if it is missing; at a terminal you are asked
  variants    all (the default), or names such as abs,bow
  seeds       the seeds to run, such as 1 (the default) or 1,2,3
  minutes     cut the budget so that the whole run ends in this time; 0 (the default) cuts nothing
  device      auto (the default), cpu, cuda, cuda:N or mps
  processes   how many processes train each model (default 1)
  output_dir  the same as --out
  overrides   fields of the recipe, such as beam=1,dropout=0.2

It prints the path of the executed notebook, DIR/CHAPTER-SCALE.ipynb. Above the smoke scale, that
opens with your results. DIR/CHAPTER-SCALE.html is the same as one web page, to send to someone.
If other runs have those names, these become CHAPTER-SCALE-2, and so on.

example:
  sumbook run rush2015 -p scale cpu -p variants abs,bow --out runs/first
"""

import argparse
import json
import os
import sys
import time
from pathlib import Path

from sumbook import paths
from sumbook.errors import UserError, choose


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chapter", metavar="CHAPTER", help="for example rush2015")
    parser.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        metavar=("NAME", "VALUE"),
        action="append",
        default=[],
        help="set a parameter; may be repeated",
    )
    parser.add_argument(
        "--out", metavar="DIR", help="where the runs and the notebook go (default: runs/CHAPTER)"
    )


def run(args: argparse.Namespace) -> int:
    started = time.perf_counter()
    from sumbook.experiments.chapter.parameters import SECONDS_SPENT, check_parameters

    chapters = sorted(file.stem for file in paths.CHAPTERS.glob("*.ipynb") if has_parameters(file))
    chapter = choose("chapter", args.chapter, chapters)
    given = dict(args.parameters)
    if args.out and given.setdefault("output_dir", args.out) != args.out:
        raise UserError("--out and -p output_dir name different folders. Give only one of them.")
    parameters = check_parameters(given)
    out = parameters.output_dir or Path("runs", chapter)
    usual = out / f"{chapter}-{parameters.scale}.ipynb"

    import nbformat

    from sumbook.display.chapter.webpage import write_webpage
    from sumbook.display.site.downloads import mend_links
    from sumbook.experiments.chapter.execute import ChapterFailed, execute
    from sumbook.files import write_whole

    if parameters.scale != "smoke" or parameters.corpus:
        from sumbook.experiments.chapter.session import make_ready
        from sumbook.papers import get_paper

        make_ready(get_paper(chapter), parameters, may_ask=sys.stdin.isatty())
    if parameters.minutes:
        os.environ[SECONDS_SPENT] = str(time.perf_counter() - started)
    try:
        executed = execute(
            paths.CHAPTERS / f"{chapter}.ipynb", usual, given | {"output_dir": str(out)}
        )
    except ChapterFailed as error:
        print(error, file=sys.stderr)
        return 1
    notebook = nbformat.read(executed, as_version=4)
    print(f"As a web page: {write_webpage(notebook, executed)}", file=sys.stderr)
    mend_links(notebook)
    write_whole(executed.parent, {executed.name: nbformat.writes(notebook).encode()})
    print(executed)
    return 0


def has_parameters(notebook: Path) -> bool:
    """The opening and closing chapters have none, since they train nothing."""
    cells = json.loads(notebook.read_bytes())["cells"]
    return any("parameters" in cell["metadata"].get("tags", []) for cell in cells)
