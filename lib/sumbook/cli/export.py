"""Print a table of published results as Markdown, CSV or LaTeX.

With no chapter, it prints one score for each chapter's main systems, or with --table headline all
their main scores. The closing chapter is `comparison`, and --section names one of its headings.

With --results, your own runs stand beside the book's that share their corpus and scale, in a table
for each chapter, scale and corpus that you ran. The claims are then judged on your runs alone.

examples: sumbook export rush2015 --format latex
          sumbook export rush2015 --tested-on duc2004 --format csv
          sumbook export rush2015 --split valid --metrics perplexity
          sumbook export rush2015 --table claims
          sumbook export rush2015 --table comparisons --format csv
          sumbook export comparison --section leaderboard --format csv
          sumbook export --results results
"""

import argparse
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from sumbook.cli._shared import add_results
from sumbook.errors import UserError, choose
from sumbook.paths import RESULTS

if TYPE_CHECKING:
    from sumbook.display.tables.table import Table
    from sumbook.experiments.records.record import Record

OPTIONS = {  # that each table takes
    "summary": ["scale"],
    "headline": ["scale"],
    "scores": ["scale", "corpus", "tested_on", "split", "metrics"],
    "claims": ["scale", "corpus"],
    "comparisons": ["scale", "corpus"],
    "cost": ["scale", "corpus"],
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chapter", nargs="?", metavar="CHAPTER")
    parser.add_argument("--format", choices=["markdown", "csv", "latex"], default="markdown")
    parser.add_argument("--table", choices=list(OPTIONS), help="default: scores, or summary")
    parser.add_argument("--section", help="of the closing chapter, as in its address on the site")
    parser.add_argument("--scale", help="default: each that has been run")
    parser.add_argument("--corpus", help="the training corpus (default: the chapter's main one)")
    parser.add_argument("--tested-on", metavar="CORPUS", help="default: the training corpus")
    parser.add_argument("--split", choices=["test", "valid"], help="default: test")
    parser.add_argument("--metrics", nargs="+", metavar="METRIC", help="such as rouge1 or bleu")
    add_results(parser, "set the records in this folder beside the book's")


def run(args: argparse.Namespace) -> None:
    print(getattr(_table(args), args.format)(), end="")


def _table(args: argparse.Namespace) -> "Table":
    from sumbook.display.tables.closing import closing_tables
    from sumbook.display.tables.headline import headline_table, summary_table
    from sumbook.display.tables.table import together
    from sumbook.experiments.records.record import load_records
    from sumbook.papers import chapters

    options = {name: value for name in OPTIONS["scores"] if (value := getattr(args, name))}
    if args.chapter == "comparison":
        if options or args.table or args.results:
            raise UserError("The closing chapter takes only --section and --format.")
        return closing_tables(args.section)
    if args.section:
        raise UserError("--section is for the closing chapter: sumbook export comparison.")
    across = {"summary": summary_table, "headline": headline_table}
    by_chapter = args.chapter is not None or args.results is not None
    kind = args.table or ("scores" if by_chapter else "summary")
    if kind in across and by_chapter:
        raise UserError(
            f"The {kind} table is of the whole book. Name no chapter, and no --results."
        )
    if kind not in across and not by_chapter:
        raise UserError(f"--table {kind} needs a chapter: one of {', '.join(chapters())}.")
    for name in options.keys() - OPTIONS[kind]:
        raise UserError(f"--{name.replace('_', '-')} does not apply to the {kind} table.")

    records = load_records(RESULTS)
    if kind in across:
        return across[kind](records, **options)
    return together(_chapter_tables(args, kind, records, options))


def _chapter_tables(
    args: argparse.Namespace, kind: str, book: list["Record"], options: dict[str, Any]
) -> list["Table"]:
    from sumbook.choices import SCALES
    from sumbook.display.tables.costs import cost_table
    from sumbook.display.tables.scores import results_table
    from sumbook.display.verdicts.claims import claims_table, comparisons_table
    from sumbook.experiments.records.record import marked, own_records
    from sumbook.experiments.replication import all_replications
    from sumbook.experiments.replication.claims import paper_test_sets

    yours = own_records(args.results) if args.results else []
    corpora = {corpus for paper in all_replications() for corpus in paper.corpora}
    corpora |= {name for known in paper_test_sets().values() for name in known.corpora}
    corpora |= {name for r in book + yours for name in (r.run.corpus, r.tested_on)}
    for name in filter(None, [args.corpus, args.tested_on]):
        choose("corpus", name, sorted(corpora))
    judged = {"claims": claims_table, "comparisons": comparisons_table}
    build: Callable[..., Table] = {"scores": results_table, "cost": cost_table, **judged}[kind]
    if not yours:
        return [build(args.chapter, book, **options)]

    places = {}
    for record in sorted(yours, key=lambda r: (r.run.chapter, -SCALES.index(r.run.scale))):
        place = {"chapter": record.run.chapter, "scale": record.run.scale}
        place |= {"corpus": record.run.corpus, "tested_on": record.tested_on}
        if all(getattr(args, name) in (None, value) for name, value in place.items()):
            places[record.id] = {k: v for k, v in place.items() if k in ("chapter", *OPTIONS[kind])}
    if not places:
        asked = filter(None, [args.chapter, args.scale, args.corpus, args.tested_on])
        raise UserError(f"{args.results} holds no run of {', '.join(asked)}.")
    shown = yours if kind in judged else book + marked(yours)
    distinct = {tuple(place.values()): place for place in places.values()}
    tables = [build(records=shown, **options | place) for place in distinct.values()]
    used = " ".join(
        str(row.get("Records")) for t in tables for part in t.parts for row in part.rows
    )
    for record in (record for record in yours if record.id in places and record.id not in used):
        why = "it has no figure for this table, or repeats a run that is there"
        print(f"Left out {record.folder}: {why}.", file=sys.stderr)
    return tables
