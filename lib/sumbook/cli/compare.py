"""Compare systems on the same test rows: scores, paired differences, intervals and p-values.

Each difference is a later system less the first. A SYSTEM is any of these:
  a folder           a run, or many. Runs that differ only in their seed count as one system
  a record's id      of the book's, or of those under --results
  CHAPTER:VARIANT    the book's runs, with all their seeds. Settings may follow: rush2015:abs,beam=1
  an outside system  on CNN/Daily Mail: see2017-baseline, see2017-pointer, see2017-coverage
                     or simcls2021
  a file             summaries, one for each row. Only this needs the corpus

examples:
  sumbook compare rush2015:bow rush2015:abs
  sumbook compare chopra2016:ras-elman runs/mine --format latex
  sumbook compare rush2015:abs mine.txt --tested-on duc2004 --json
  sumbook compare see2017-coverage mine.txt --tested-on cnndm
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sumbook.cli._shared import add_lookup, lookup_for
from sumbook.errors import UserError, choose

if TYPE_CHECKING:
    from sumbook.experiments.records.contenders import Contender


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="SYSTEM", help="the one that the others are set against")
    parser.add_argument("others", nargs="*", metavar="SYSTEM")
    parser.add_argument("--metrics", nargs="+", metavar="METRIC", help="default: the chapter's")
    parser.add_argument("--split", choices=["test", "valid"], default="test", help="default: test")
    add_lookup(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--format", choices=["text", "csv", "markdown", "latex"], default="text")
    form.add_argument("--json", action="store_true", help="print JSON in place of tables")


def run(args: argparse.Namespace) -> None:
    from sumbook.display.tables.paired import comparison_table
    from sumbook.experiments.records.contenders import paired_by_story, require_same_rows
    from sumbook.experiments.replication import all_replications, get_replication

    contenders = paired_by_story(_contenders(args))
    if len(contenders) < 2:
        raise UserError("Name at least two systems, or a folder that holds several.")
    require_same_rows(contenders)
    runs = [each.system.run for each in contenders if each.system]
    chapters = [run.chapter for run in runs if run.kind != "outside"]
    paper = get_replication(chapters[0]) if chapters else all_replications()[0]
    shared = [m for m in contenders[0].metrics if all(m in each.metrics for each in contenders)]
    if not shared:
        raise UserError(f"{' and '.join(each.name for each in contenders)} share no metric.")
    metrics = [choose("metric", metric, shared) for metric in dict.fromkeys(args.metrics or [])]
    metrics = metrics or [metric for metric in paper.main_metrics if metric in shared] or shared[:1]
    if args.json:
        print(json.dumps(_as_json(contenders, metrics)))
    else:
        print(getattr(comparison_table(paper, contenders, metrics), args.format)(), end="")


def _contenders(args: argparse.Namespace) -> list["Contender"]:
    from sumbook.corpora.store import load_split
    from sumbook.experiments.records.contenders import Contender
    from sumbook.experiments.records.outside import outside_systems

    words = [args.first, *args.others]
    lookup = replace(lookup_for(args), outside=outside_systems())
    files = [word for word in words if word == "-" or Path(word).is_file()]
    found: dict[str, list[Contender]] = {}
    like = None
    # Folders and ids come first, as they say which of the book's runs of a variant is meant.
    for word in sorted((word for word in words if word not in files), key=lambda w: ":" in w):
        systems = lookup.find(word, like)
        names = [word] if len(systems) == 1 else [f"{word}: {s.selector.label}" for s in systems]
        found[word] = [Contender.of(s, name, args.split) for s, name in zip(systems, names)]
        like = like or systems[0]
    if files:
        # An outside system does not say in which order a file has the stories.
        ours = [c.system for each in found.values() for c in each if c.system]
        tested = (system.tested_on for system in ours if system.run.kind != "outside")
        if not (corpus := args.tested_on or next(tested, None)):
            raise UserError("Name the corpus that the files summarize, with --tested-on.")
        split = load_split(corpus, args.split)
        found |= {file: [Contender.of_file(file, split)] for file in dict.fromkeys(files)}
    return [contender for word in words for contender in found[word]]


def _as_json(contenders: Sequence["Contender"], metrics: Sequence[str]) -> dict[str, Any]:
    from sumbook.experiments.records.contenders import difference

    first, *others = contenders
    systems = [
        {"name": each.name, "origin": each.origin, "records": each.record_ids}
        | {"signature": each.signature, "scores": {m: asdict(each.score(m)) for m in metrics}}
        for each in contenders
    ]
    differences = [
        {"system": other.name, "minus": first.name, "metric": metric}
        | asdict((found := difference(other, first, metric)).interval)
        | {"p": found.p()}
        for other in others
        for metric in metrics
    ]
    return {"test_set": asdict(first.test_set), "systems": systems, "differences": differences}
