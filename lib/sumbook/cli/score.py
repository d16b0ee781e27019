"""Score any system's summaries as the papers do, with 95% intervals.

Files are UTF-8 text, gzipped or not, with one summary or reference a line. An empty line is an
empty summary, but empty lines after the last row are ignored.

protocols:
  gigaword  full-length F1, with recall beside it
  duc       recall on the first 75 bytes, pooled over all references
  cnndm     full-length F1, with ROUGE-L over sentences. They end at each <n> or, in a line
            that has none, after the tokens . ! ?

examples:
  sumbook score mine.txt --corpus duc2004 --protocol duc
  sumbook score mine.txt --references first.txt second.txt --against baseline.txt --json
"""

import argparse
import json
import sys
from collections.abc import Iterator
from typing import Any

from sumbook.corpora.store import load_split
from sumbook.errors import UserError, choose
from sumbook.scoring.protocols import protocol_for, protocol_named
from sumbook.scoring.signature import TestSet
from sumbook.text.lines import read_lines

DEFAULT_PROTOCOL = "gigaword"
FEW_ROWS = 30
LABELS = {
    "rouge1": "ROUGE-1 {}",
    "rouge2": "ROUGE-2 {}",
    "rougeL": "ROUGE-L {}",
    "rouge1_recall": "ROUGE-1 recall",
    "rouge2_recall": "ROUGE-2 recall",
    "rougeL_recall": "ROUGE-L recall",
    "bleu": "BLEU",
    "copy_rate": "copied, %",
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
    add("--protocol", metavar="P", help="gigaword (the default), duc or cnndm")
    add("--against", metavar="OTHER", help="another system's file, for a paired comparison")
    add("--json", action="store_true", help="print JSON in place of a table")


def run(args: argparse.Namespace) -> None:
    from sumbook.scoring.summaries import report

    protocol = DEFAULT_PROTOCOL if args.protocol is None else args.protocol
    statistic = protocol_named(protocol).statistic
    sources = None
    files = [file for file in (args.summaries, args.against) if file is not None]
    texts = {
        file: list(read_lines(file)) for file in dict.fromkeys(files + (args.references or []))
    }
    if args.corpus is not None:
        split_name = choose("split", args.split or "test", ["test", "valid", "train"])
        split = load_split(args.corpus, split_name)
        references = [row["targets"] for row in split.rows]
        sources = [row["source"] for row in split.rows]
        test_set = TestSet.of(split)
        expected = f"the {split.name} split of {split.corpus} has {_many(len(references), 'row')}"
    elif args.split is not None:
        raise UserError("--split chooses a part of a --corpus. Leave it out with --references.")
    else:
        first = args.references[0]
        rows = min(len(texts[first]), max(map(_last_with_text, texts.values())))
        expected = f"{_name(first)} has {_many(rows, 'line')}"
        references = list(zip(*(_rows(f, texts[f], rows, expected) for f in args.references)))
        test_set = TestSet.of_references(references)
    systems = [_rows(file, texts[file], len(references), expected) for file in files]

    result = report(systems[0], references, sources, protocol, test_set, *systems[1:])
    for notice in _notices(args, protocol, dict(zip(map(_name, files), systems)), references):
        print(f"Note: {notice}", file=sys.stderr)
    print(json.dumps(result) if args.json else _table(result, statistic))


def _last_with_text(lines: list[str]) -> int:
    return max((number for number, line in enumerate(lines, 1) if line.strip()), default=0)


def _rows(file: str, lines: list[str], rows: int, expected: str) -> list[str]:
    if not _last_with_text(lines) <= rows <= len(lines):
        raise UserError(
            f"{_name(file)} has {_many(len(lines), 'line')}, but {expected}. Each file needs one "
            "line for each row, in the same order and with no header. Blank lines count."
        )
    return lines[:rows]


def _name(file: str) -> str:
    return "standard input" if file == "-" else file


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _notices(
    args: argparse.Namespace, protocol: str, systems: dict[str, list[str]], references: list[Any]
) -> Iterator[str]:
    from sumbook.scoring.pitfalls import pitfalls

    usual = protocol_for(args.corpus or "")
    if usual != protocol and (args.corpus or "").lower().startswith(usual):
        yield f"papers score {args.corpus} with --protocol {usual}. These scores use {protocol}."
    elif args.protocol is None and len(references[0]) > 1:
        yield f"these scores use the {protocol} protocol. For DUC, add --protocol duc."
    if len(references) < FEW_ROWS:
        yield f"with under {FEW_ROWS} rows, intervals are too narrow and p-values too small."
    yield from pitfalls(systems, references, protocol)


def _table(result: dict[str, Any], statistic: str) -> str:
    """One line for each measure, then the signature."""
    header = f"{'':14}{'score':>8}{'95% interval':>19}"
    if "difference" in result:
        header += f"{'other':>9}{'difference':>12}{'95% interval':>19}{'p':>7}"
    lines = [header]
    for name, label in LABELS.items():
        if ours := result.get(name):
            line = f"{label.format('F1' if statistic == 'f1' else statistic):14}"
            line += f"{ours['score']:8.2f}{ours['low']:9.2f} to{ours['high']:7.2f}"
            if "difference" in result:
                gap = result["difference"][name]
                line += f"{result['against'][name]['score']:9.2f}{gap['score']:+12.2f}"
                line += f"{gap['low']:+9.2f} to{gap['high']:+7.2f}{gap['p']:7.3f}"
            lines.append(line)
    return "\n".join([*lines, "", result["signature"]])
