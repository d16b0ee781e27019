"""Options and output that several subcommands have in common."""

import argparse
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sumbook.results.record import Record

REPORTED = ("perplexity", "rouge1", "rouge2", "rougeL", "accuracy")


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="auto (the default), cpu, cuda or mps")


def add_settings(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "--set",
        dest="settings",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help=f"change {what}; may be repeated",
    )


def report(record: "Record") -> None:
    """A run's main scores with their 95% intervals, then its folder."""
    if record.run.scale == "smoke":
        print("A smoke run proves that the code runs. Its scores are no result.", file=sys.stderr)
    for split, scores in record.scores.items():
        for name in (name for name in REPORTED if name in scores):
            found = scores[name]
            print(f"{split:5}  {name:10}  {found.score:6.2f}  [{found.low:.2f}, {found.high:.2f}]")
    print(record.folder)
