"""Copy finished runs' records into the book's results, or into your own.

A folder may be one run, or hold many, as may a tar or zip archive. Smoke runs, runs on the sample,
tuning runs, unfinished runs, runs from uncommitted code and an archive that is cut off are refused,
and then nothing is published. Models stay behind.

With --results, records go to a folder of your own, which takes any finished run.

examples: sumbook publish runs/rush2015
          sumbook publish records.tar.gz
          sumbook publish runs/mine --results results
"""

import argparse
from contextlib import ExitStack
from pathlib import Path

from sumbook.cli._shared import add_results
from sumbook.paths import RESULTS


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="RUN_DIR")
    parser.add_argument(
        "--replace", action="store_true", help="overwrite a published record of the same run"
    )
    add_results(parser, "publish into this folder of your own, not into the book")


def run(args: argparse.Namespace) -> None:
    from sumbook.experiments.records.publish import publish, unpacked
    from sumbook.experiments.records.record import name_unfinished

    root = args.results or RESULTS
    with ExitStack() as stack:
        folders = [stack.enter_context(unpacked(p)) if p.is_file() else p for p in args.folders]
        published = publish(folders, args.replace, root, own=bool(args.results))
    for record, action in published:
        print(f"{action} {record.id} {record.folder.relative_to(root).as_posix()}")
    for folder in args.folders:
        name_unfinished(folder)
