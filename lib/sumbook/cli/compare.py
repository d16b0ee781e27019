"""Compare systems on the same test rows: scores, paired differences, intervals and p-values.

Each difference is a later system less the first. A SYSTEM is any of these:
  a folder           a run, or many. Runs that differ only in their seed count as one system
  a record's id      of the book's, or of those under --results
  CHAPTER:VARIANT    the book's runs, with all their seeds. Settings may follow: rush2015:abs,beam=1
  an outside system  on CNN/Daily Mail: see2017-baseline, see2017-pointer, see2017-coverage
                     or simcls2021
  a file             summaries, read as `sumbook score` reads them. This needs the corpus

examples:
  sumbook compare rush2015:bow rush2015:abs
  sumbook compare chopra2016:ras-elman runs/mine --names RAS Ours --format latex
  sumbook compare rush2015:abs mine.txt --tested-on duc2004 --json
  sumbook compare see2017-coverage some-rows.jsonl --tested-on cnndm --subset
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sumbook.cli._shared import add_lookup, add_reading, lookup_for
from sumbook.errors import UserError, choose

if TYPE_CHECKING:
    from sumbook.experiments.records.contenders import Contender
    from sumbook.scoring.summaries import Rows


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="SYSTEM", help="the one that the others are set against")
    parser.add_argument("others", nargs="*", metavar="SYSTEM")
    parser.add_argument("--metrics", nargs="+", metavar="METRIC", help="default: the chapter's")
    parser.add_argument("--split", choices=["test", "valid"], default="test", help="default: test")
    parser.add_argument("--names", nargs="+", metavar="NAME", help="one for each system, in order")
    add_lookup(parser)
    add_reading(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--format", choices=["text", "csv", "markdown", "latex"], default="text")
    form.add_argument("--json", action="store_true", help="print JSON in place of tables")


def run(args: argparse.Namespace) -> None:
    from sumbook.display.tables.paired import Comparison
    from sumbook.experiments.replication import all_replications, get_replication

    contenders, rows = _contenders(args)
    if len(contenders) < 2:
        raise UserError("Name at least two systems, or a folder that holds several.")
    contenders = _named(contenders, args)
    subset_of = rows.whole.rows if rows and rows.kept else None
    runs = [each.system.run for each in contenders if each.system]
    chapters = [run.chapter for run in runs if run.kind != "outside"]
    paper = get_replication(chapters[0]) if chapters else all_replications()[0]
    shared = [m for m in contenders[0].metrics if all(m in each.metrics for each in contenders)]
    if not shared:
        raise UserError(f"{' and '.join(each.name for each in contenders)} share no metric.")
    metrics = [choose("metric", metric, shared) for metric in dict.fromkeys(args.metrics or [])]
    metrics = metrics or [metric for metric in paper.main_metrics if metric in shared] or shared[:1]
    if args.json:
        label = {"subset_of": subset_of} if subset_of else {}
        print(json.dumps(_as_json(contenders, metrics) | label))
    else:
        compared = Comparison(paper, contenders, metrics, subset_of)
        table = compared.for_print() if args.format == "latex" else compared.table()
        print(getattr(table, args.format)(), end="")


def _contenders(args: argparse.Namespace) -> tuple[list["Contender"], "Rows | None"]:
    """The systems in the order given, and the corpus's rows if any summaries had to be scored."""
    from sumbook.corpora.store import load_split
    from sumbook.experiments.records.contenders import (
        Contender,
        paired_by_story,
        require_same_rows,
        scored_alike,
    )
    from sumbook.experiments.records.outside import outside_systems
    from sumbook.scoring.files import TextFile, read_systems
    from sumbook.scoring.summaries import Rows

    words = dict(enumerate([args.first, *args.others]))
    lookup = replace(lookup_for(args), outside=outside_systems())
    files = {n: word for n, word in words.items() if word == "-" or Path(word).is_file()}
    if not files and (args.field or args.id or args.subset):
        raise UserError("--field, --id and --subset are for files of summaries, and none is named.")
    places: list[int] = []
    runs: list[Contender] = []
    # Folders and ids come first, as they say which of the book's runs of a variant is meant.
    for place in sorted(words.keys() - files, key=lambda place: (":" in words[place], place)):
        systems = lookup.find(words[place], runs[0].system if runs else None)
        labels = [system.selector.label for system in systems]
        for system, label in zip(systems, labels):
            name = words[place] + (f": {label}" if len(systems) > 1 else "")
            name += f" (record {system.records[0].id})" if labels.count(label) > 1 else ""
            places.append(place)
            runs.append(Contender.of(system, name, args.split))

    rows = None
    if files or len({each.is_masked for each in runs}) > 1:
        # An outside system does not say in which order a file has the stories.
        tested = (r.test_set.corpus for r in runs if r.system and r.system.run.kind != "outside")
        if not (corpus := args.tested_on or next(tested, None)):
            raise UserError("Name the corpus that the files summarize, with --tested-on.")
        split = load_split(corpus, args.split)
        names = list(files.values())
        kept, texts = read_systems(names, TextFile.of(split), args.field, args.id, args.subset)
        rows = Rows.of(split).only(kept)
        found = scored_alike(paired_by_story(runs, rows), list(zip(names, texts)), rows)
    else:
        found = paired_by_story(runs, None)
    require_same_rows(found)
    return [each for _, each in sorted(zip([*places, *files], found), key=itemgetter(0))], rows


def _named(contenders: Sequence["Contender"], args: argparse.Namespace) -> list["Contender"]:
    """A table for print has names in words, unless two systems would then share one."""
    from sumbook.display.names import name_of

    def in_words(each: "Contender") -> str:
        if not each.system:
            return Path(each.name).stem
        if each.system.run.kind == "outside":
            return each.system.run.notes["title"]
        return each.name if each.system.yours else name_of(each.system).readable

    names = [each.name for each in contenders]
    if args.names and not len(args.names) == len(set(args.names)) == len(names):
        raise UserError(f"--names needs a different name for each of: {'; '.join(names)}.")
    if args.format == "latex" and len(set(map(in_words, contenders))) == len(names):
        names = list(map(in_words, contenders))
    return [replace(each, name=name) for each, name in zip(contenders, args.names or names)]


def _as_json(contenders: Sequence["Contender"], metrics: Sequence[str]) -> dict[str, Any]:
    first, *others = contenders
    systems = [
        {"name": each.name, "origin": each.origin, "records": each.record_ids}
        | {"signature": each.signature, "scores": {m: asdict(each.score(m)) for m in metrics}}
        | {"variant": each.system.selector.label if each.system else None}
        | {"seeds_from": [f"{s.run.chapter}:{s.label}" for s in each.lenders(metrics)]}
        for each in contenders
    ]
    differences = [
        {"system": other.name, "minus": first.name, "metric": metric}
        | asdict(other.less(first, metric))
        for other in others
        for metric in metrics
    ]
    return {"test_set": asdict(first.test_set), "systems": systems, "differences": differences}
