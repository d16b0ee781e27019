"""Score any system's summaries, in any language, with 95% intervals.

Files are UTF-8 text or JSON Lines, gzipped or not, with one row a line. An empty line is an
empty summary, and no reference. Rows with ids are matched by id: a corpus's rows are numbered
from 0, as `sumbook data export` writes them.

protocols for any language:
  headlines  F1, with recall beside it
  documents  F1, with ROUGE-L over sentences
protocols of the papers, which read only a to z and digits, as ROUGE-1.5.5 does:
  gigaword   F1, with recall beside it
  duc        recall on the first 75 bytes
  cnndm      F1, with ROUGE-L over sentences

examples:
  sumbook score mine.txt --corpus duc2004
  sumbook score some-rows.jsonl --corpus duc2004 --field answer --subset
  sumbook score mine.txt --references first.txt second.txt --against baseline.txt --json
"""

import argparse
import json
import sys
from typing import Any

from sumbook.cli._shared import add_reading
from sumbook.corpora.store import load_split
from sumbook.errors import UserError, choose
from sumbook.scoring.files import TextFile, read_references, read_systems

LABELS = {
    "rouge1": "ROUGE-1 {}",
    "rouge2": "ROUGE-2 {}",
    "rougeL": "ROUGE-L {}",
    "rouge1_recall": "ROUGE-1 recall",
    "rouge2_recall": "ROUGE-2 recall",
    "rougeL_recall": "ROUGE-L recall",
    "bleu": "BLEU",
    "copy_rate": "copied, %",
    "new_trigram_rate": "new 3-grams, %",
    "lead_trigram_rate": "from lead-3, %",
    "repetition_rate": "repeated, %",
    "unknown_rate": "unknown, %",
    "length": "length, words",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("summaries", metavar="SUMMARIES", help="the file to score, or - for standard input")
    test_set = parser.add_mutually_exclusive_group(required=True)
    test_set.add_argument("--corpus", metavar="C", help="take the references from this corpus")
    test_set.add_argument(
        "--references",
        metavar="FILE",
        nargs="+",
        action="extend",
        help="take them from files, each with one reference for every row",
    )
    add("--split", metavar="S", help="the split of the corpus: test (the default), valid or train")
    add("--protocol", metavar="P", help="one of those above; by default the corpus's, or headlines")
    add("--against", metavar="OTHER", help="another system's file, for a paired comparison")
    add_reading(parser)
    add("--reference-field", metavar="NAME", help="the JSON field of the references")
    add("--json", action="store_true", help="print JSON in place of a table")


def run(args: argparse.Namespace) -> None:
    from sumbook.scoring.protocols import DEFAULT_PROTOCOL, ignored_letters, protocol_named
    from sumbook.scoring.summaries import Rows, report

    files = [file for file in (args.summaries, args.against) if file is not None]
    if [*files, *(args.references or [])].count("-") > 1:
        raise UserError("Only one of the files can be -, which is standard input.")
    if args.corpus is not None:
        if args.reference_field:
            raise UserError("--reference-field is for --references. Leave it out with --corpus.")
        name = choose("split", args.split or "test", ["test", "valid", "train"])
        split = load_split(args.corpus, name)
        given, rows = TextFile.of(split), Rows.of(split, args.protocol)
    elif args.split is not None:
        raise UserError("--split chooses a part of a --corpus. Leave it out with --references.")
    else:
        given = read_references(args.references, args.reference_field, args.id)
        rows = Rows.of_references(given.rows, args.protocol or DEFAULT_PROTOCOL, None)

    kept, systems = read_systems(files, given, args.field, args.id, args.subset)
    result = report(rows.only(kept), *systems)
    if warning := ignored_letters(given.rows, rows.protocol):
        print(f"Note: {warning}", file=sys.stderr)
    statistic = protocol_named(rows.protocol).statistic_name
    print(json.dumps(result) if args.json else _table(result, statistic))


def _table(result: dict[str, Any], statistic: str) -> str:
    """One line for each measure, then the signature."""
    header = f"{'':14}{'score':>8}{'95% interval':>19}"
    if "difference" in result:
        header += f"{'other':>9}{'difference':>12}{'95% interval':>19}{'p':>7}"
    lines = [header]
    for name, label in LABELS.items():
        if ours := result.get(name):
            line = f"{label.format(statistic):14}"
            line += f"{ours['score']:8.2f}{ours['low']:9.2f} to{ours['high']:7.2f}"
            if "difference" in result:
                gap = result["difference"][name]
                line += f"{result['against'][name]['score']:9.2f}{gap['score']:+12.2f}"
                line += f"{gap['low']:+9.2f} to{gap['high']:+7.2f}"
                line += f"{gap['p']:7.3f}" if gap["p"] >= 0.001 else " <0.001"
            lines.append(line)
    if "subset_of" in result:
        lines.insert(0, f"A subset: {result['rows']:,} of the {result['subset_of']:,} rows.\n")
    return "\n".join([*lines, "", result["signature"]])
