"""List corpora, fetch a public one, import your own, or export a split.

examples:
  sumbook data list
  sumbook data fetch gigaword-35k
  sumbook data import my-news stories.csv
  sumbook data export my-news --out test.jsonl
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sumbook.cli._shared import add_command
from sumbook.corpora.rows import SPLITS
from sumbook.errors import UserError
from sumbook.experiments.runs.signals import stopping_gently

if TYPE_CHECKING:
    from sumbook.corpora.importing.corpus import Report
    from sumbook.corpora.install import InstalledCorpus

LIST = """Show the corpora on this machine, and the public ones that are not.

example:
  sumbook data list
"""
FETCH = """Download a public corpus, and check that it has the book's rows.

Its terms are shown first. If its rows differ, it is kept as CORPUS-unverified.

examples:
  sumbook data fetch imdb
  sumbook data fetch gigaword-35k --from ggw_data.zip
"""
IMPORT = """Make a corpus of summaries or of labelled documents from your own files.

Files are UTF-8 JSON, JSON Lines, CSV, TSV, Parquet, or parallel text (train.src with train.tgt),
gzipped or not. One file is divided into splits. Of several, each must be called train, valid or
test, or be given to the flag of that name. A column called split does the same for rows. Missing
splits are held out of the training rows, and a training row whose text is held out is dropped.

The kind of a corpus of summaries is measured from its rows, and the flags below outrank that.

examples:
  sumbook data import my-news stories.csv
  sumbook data import my-news train.src train.tgt test.src test.tgt
  sumbook data import my-news --train 2023.csv 2024.csv --test 2025.csv
  sumbook data import my-news all.csv --split-column subset --train restval
  sumbook data import my-reviews reviews.csv --target-column stars --positive 4 5 --negative 1 2
"""
EXPORT = """Write a split's sources and references, for another system to summarize.

Each line is a JSON object with `id` (the row's number, from 0), `source` and `reference`. If any
row has several references, each has the list `references` instead. Keep the ids with the system's
summaries, and `sumbook score` matches the rows by them.

example:
  sumbook data export gigaword-35k --out test.jsonl
"""


def arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    add_command(actions, "list", LIST).set_defaults(action=_list)

    fetching = add_command(actions, "fetch", FETCH)
    fetching.set_defaults(action=_fetch)
    add = fetching.add_argument
    add("name", metavar="CORPUS", help="one that `sumbook data list` shows")
    add(
        "--from",
        dest="files",
        metavar="FILE",
        type=Path,
        nargs="+",
        action="extend",
        help="the download, if you already have it",
    )

    importing = add_command(actions, "import", IMPORT)
    importing.set_defaults(action=_import)
    add = importing.add_argument
    add("name", metavar="NAME", help="what to call the corpus")
    add("files", metavar="FILE", type=Path, nargs="*", help="files, or a folder of them")
    add("--source-column", metavar="C", help="the column of texts")
    add(
        "--target-column",
        metavar="C",
        action="append",
        help="the column of summaries or labels; repeat it for several references",
    )
    for side in ("positive", "negative"):
        add(f"--{side}", metavar="LABEL", nargs="+", action="extend", help=f"the {side} labels")
    lists = "what a list in the column of summaries holds"
    add("--lists", choices=("tokens", "sentences", "references"), help=lists)
    add = importing.add_argument_group("the splits").add_argument
    for split in SPLITS:
        files = f"the {split} files or folders or, with --split-column, that column's values"
        add(f"--{split}", metavar="FILE", nargs="+", action="extend", help=files)
    add("--split-column", metavar="C", help="the column that gives each row's split (split)")
    add("--ignore-column", metavar="C", action="append", help="a column that gives no splits")
    add("--split", choices=SPLITS, help="put every row in this split, whatever the files say")
    add("--seed", metavar="N", type=int, default=1, help="for the splits that are made (1)")
    add = importing.add_argument_group("the corpus's kind").add_argument
    add("--genre", choices=("headlines", "documents"), help="summaries of one sentence, or more")
    add("--protocol", metavar="P", help="headlines, documents, gigaword, duc or cnndm")
    styles = "rush masks digits, as Gigaword does; ptb reads as cnndm does"
    add("--preprocessing", choices=("plain", "rush", "ptb"), help=styles)
    add("--text-length", metavar="N", type=_length, help="tokens to read, if the scale allows")
    add("--summary-length", metavar=("MIN", "MAX"), type=_length, nargs=2, help="tokens to write")
    for each in (fetching, importing):
        each.add_argument("--replace", action="store_true", help="replace a corpus of that name")

    exporting = add_command(actions, "export", EXPORT)
    exporting.set_defaults(action=_export)
    add = exporting.add_argument
    add("name", metavar="CORPUS", help="a corpus of summaries that is on this machine")
    add("--split", choices=SPLITS, default="test", help="default: test")
    add("--out", metavar="FILE", type=Path, help="default: standard output")


def _length(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 1000):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 1000")
    return int(text)


def run(args: argparse.Namespace) -> None:
    with stopping_gently():  # so that SIGTERM, too, removes the scratch folder
        args.action(args)


def _list(args: argparse.Namespace) -> None:
    from sumbook.corpora.listing import listing

    print("\n".join(listing()))


def _fetch(args: argparse.Namespace) -> None:
    from sumbook.corpora.fetching.corpus import fetch

    _announce(fetch(args.name, args.files or [], args.replace, _say))


def _import(args: argparse.Namespace) -> None:
    from sumbook.corpora.importing.columns import Wanted
    from sumbook.corpora.importing.corpus import Chosen, Options, import_corpus
    from sumbook.corpora.importing.report import describe, describe_kind
    from sumbook.corpora.importing.split_columns import SplitFlags
    from sumbook.scoring.protocols import protocol_named
    from sumbook.scoring.summaries import MAX_CHARACTERS

    if args.protocol:
        protocol_named(args.protocol)
    if args.summary_length and args.summary_length != sorted(args.summary_length):
        raise UserError("--summary-length takes the least number of tokens, and then the most.")
    named = {split: names for split in SPLITS if (names := getattr(args, split))}
    if not args.files and (args.split_column or not named):
        raise UserError("Name the files to import, straight after the corpus's name.")
    if args.split and (named or args.split_column):
        raise UserError("--split puts every row in one split. Give it, or the flags that divide.")
    splits = SplitFlags(args.split, named, args.split_column, args.ignore_column or ())
    columns = Wanted(args.source_column, args.target_column or (), args.lists)
    labels = args.positive or (), args.negative or ()
    lengths = args.text_length, args.summary_length
    kind = Chosen(args.genre, args.protocol, args.preprocessing, *lengths)
    options = Options(columns, splits, *labels, args.seed, args.replace, kind, MAX_CHARACTERS)
    installed, report = import_corpus(args.name, args.files, options)
    print("\n".join(describe(report, args.seed)))
    if installed.manifest.kind:
        print("\n".join(describe_kind(installed.manifest.kind)))
    installed.notes.extend(_advice(installed, report))
    _announce(installed)


def _advice(installed: "InstalledCorpus", report: "Report") -> Iterator[str]:
    import numpy as np

    from sumbook.corpora.identity import KNOWN

    if installed.name in KNOWN:
        return
    if "train" not in report.splits:
        yield "With no training rows, it serves only for scoring."
    if report.lacking:
        yield (
            f"It has too few different texts to hold out {' and '.join(report.lacking)} rows. "
            "To train on it, add rows. For a test set alone, add --split test."
        )
    rows = np.concatenate(list(report.splits.values()))
    if np.median(rows["target_words"]) > np.median(rows["source_words"]):
        yield "Its summaries are longer than its texts. Are the columns the right way round?"


def _export(args: argparse.Namespace) -> None:
    from sumbook.corpora.rows import read_rows
    from sumbook.corpora.store import require
    from sumbook.files import write_whole

    file = require(args.name, args.split)
    several = any(len(row["targets"]) > 1 for row in read_rows(file, "summaries"))

    def lines() -> Iterator[str]:
        for number, row in enumerate(read_rows(file, "summaries")):
            targets = row["targets"]
            references = {"references": targets} if several else {"reference": targets[0]}
            yield json.dumps({"id": number, "source": row["source"], **references}) + "\n"

    if args.out:
        write_whole(args.out.parent, {args.out.name: map(str.encode, lines())})
    else:
        sys.stdout.writelines(lines())


def _announce(installed: "InstalledCorpus") -> None:
    for note in installed.notes:
        _say(f"Note: {note}")
    sizes = ", ".join(f"{c.rows:,} {split}" for split, c in installed.manifest.splits.items())
    print(f"{installed.name} ({sizes}) is in {installed.folder}")


def _say(text: str) -> None:
    print(text, file=sys.stderr)
