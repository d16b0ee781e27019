"""Options and output that several subcommands have in common."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sumbook.experiments.records.lookup import Lookup
    from sumbook.experiments.records.record import Record

REPORTED = ("perplexity", "rouge1", "rouge2", "rougeL", "accuracy")


def add_command(commands: Any, name: str, description: str) -> argparse.ArgumentParser:
    """`commands` is what `add_subparsers` returns. It lists the description's first line."""
    return commands.add_parser(
        name,
        help=description.partition("\n")[0].replace("%", "%%"),
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="auto (the default), cpu, cuda or mps")


def add_model(parser: argparse.ArgumentParser, chapter: str) -> None:
    parser.add_argument(
        "--model",
        default=f"book:{chapter}",
        help=f"a chapter or a run's folder (default: the book's {chapter})",
    )


def add_settings(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "--set",
        dest="settings",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help=f"change {what}; may be repeated",
    )


def add_own_variant(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--variant",
        metavar="MODULE:FUNCTION",
        help="for a model of your own: run the function that builds it (or FILE.py:FUNCTION)",
    )


def add_results(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "--results", metavar="DIR", type=lambda text: Path(text).expanduser(), help=what
    )


def add_reading(parser: argparse.ArgumentParser) -> None:
    """The options that say how files of summaries are read."""
    add = parser.add_argument
    add(
        "--field",
        metavar="NAME",
        action="append",
        default=[],
        help="the JSON field of the summaries, such as choices.0.text: once, or once for each file",
    )
    add("--id", metavar="NAME", help="the JSON field of the rows' ids, or none to go by order")
    add("--subset", action="store_true", help="score just the rows that every file has, by id")


def add_lookup(parser: argparse.ArgumentParser) -> None:
    """The options that say which runs a CHAPTER:VARIANT or a record's id stands for."""
    parser.add_argument("--scale", help="which of the book's runs of a variant: their scale")
    parser.add_argument("--corpus", help="their training corpus")
    parser.add_argument("--tested-on", metavar="CORPUS", help="the corpus that they were scored on")
    add_results(parser, "also look for a record's id in this folder")


def lookup_for(args: argparse.Namespace) -> "Lookup":
    from sumbook import paths
    from sumbook.experiments.records.lookup import Lookup
    from sumbook.experiments.records.record import load_records, own_records

    yours = own_records(args.results) if args.results else []
    return Lookup(load_records(paths.RESULTS), yours, args.scale, args.corpus, args.tested_on)


def check_results(folder: Path | None) -> None:
    """Before a run, so that a bad --results costs no training."""
    from sumbook.experiments.records.publish import require_writable

    if folder:
        require_writable(folder, own=True)


def report(record: "Record", results: Path | None) -> None:
    """Print a run's protocol, its main scores with their 95% intervals, then its folder. Copy its
    record into any folder that --results named."""
    from sumbook.errors import UserError
    from sumbook.experiments.records.publish import publish
    from sumbook.scoring.protocols import PROTOCOLS

    if record.run.scale == "smoke":
        print("A smoke run proves that the code runs. Its scores are no result.", file=sys.stderr)
    for protocol in {split.protocol for split in record.splits.values()} & PROTOCOLS.keys():
        print(f"Scored by the {protocol} protocol.")
    for split, scores in record.scores.items():
        for name in (name for name in REPORTED if name in scores):
            found = scores[name]
            print(f"{split:5}  {name:10}  {found.score:6.2f}  [{found.low:.2f}, {found.high:.2f}]")
    print(record.folder)

    if not results:
        return
    try:
        for copy, _ in publish([record.folder], root=results, own=True):
            print(f"The record is also in {copy.folder}.", file=sys.stderr)
    except UserError as error:
        again = f"sumbook publish {record.folder} --results {results}"
        raise UserError(f"{error}\nThe run itself is safe. To try again: {again}") from None
