"""Print a table of published results as Markdown, CSV or LaTeX.

With no chapter, it prints the headline tables across chapters.

With --results, your own runs stand beside the book's that share their corpus and scale, in a table
for each chapter that you ran. The claims are then judged on your runs alone.

examples: sumbook export rush2015 --format latex
          sumbook export rush2015 --tested-on duc2004 --format csv
          sumbook export rush2015 --split valid --metrics perplexity
          sumbook export rush2015 --table claims
          sumbook export rush2015 --table comparisons --format csv
          sumbook export --results results
"""

import argparse

from sumbook.cli._shared import add_results
from sumbook.errors import UserError, choose
from sumbook.paths import RESULTS

OPTIONS = {  # that each table takes
    "headline": ["scale"],
    "scores": ["scale", "corpus", "tested_on", "split", "metrics"],
    "claims": ["scale", "corpus"],
    "comparisons": ["scale", "corpus"],
    "cost": ["scale", "corpus"],
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chapter", nargs="?", metavar="CHAPTER")
    parser.add_argument("--format", choices=["markdown", "csv", "latex"], default="markdown")
    parser.add_argument("--table", choices=list(OPTIONS)[1:], help="default: scores")
    parser.add_argument("--scale", help="default: the largest that has been run")
    parser.add_argument("--corpus", help="the training corpus (default: the chapter's main one)")
    parser.add_argument("--tested-on", metavar="CORPUS", help="default: the training corpus")
    parser.add_argument("--split", choices=["test", "valid"], help="default: test")
    parser.add_argument("--metrics", nargs="+", metavar="METRIC", help="such as rouge1 or bleu")
    add_results(parser, "set the records in this folder beside the book's")


def run(args: argparse.Namespace) -> None:
    from sumbook.display.tables.costs import cost_table
    from sumbook.display.tables.scores import headline_tables, results_table
    from sumbook.display.tables.table import as_csv
    from sumbook.display.verdicts.scoreboard import claims_table, comparisons_table
    from sumbook.experiments.records.comparable import comparable_runs
    from sumbook.experiments.records.record import load_records
    from sumbook.experiments.records.user_records import marked, own_records
    from sumbook.papers import chapters, get_paper
    from sumbook.papers.claims import paper_test_sets

    if args.chapter is None and args.table:
        raise UserError(f"--table needs a chapter: one of {', '.join(chapters())}.")
    kind = "headline" if args.chapter is None and not args.results else args.table or "scores"
    options = {name: value for name in OPTIONS["scores"] if (value := getattr(args, name))}
    for name in options.keys() - OPTIONS[kind]:
        raise UserError(f"--{name.replace('_', '-')} does not apply to the {kind} table.")

    records = load_records(RESULTS)
    yours = own_records(args.results) if args.results else []
    if kind == "headline":
        tables = headline_tables(records, **options)
    else:
        names = (
            [args.chapter] if args.chapter is not None else sorted({r.run.chapter for r in yours})
        )
        corpora = {corpus for name in names for corpus in get_paper(name).corpora}
        corpora |= {name for known in paper_test_sets().values() for name in known.corpora}
        corpora |= {name for r in records + yours for name in (r.run.corpus, r.tested_on)}
        for name in filter(None, [args.corpus, args.tested_on]):
            choose("corpus", name, sorted(corpora))
        judged = {"claims": claims_table, "comparisons": comparisons_table}
        build = {"scores": results_table, "cost": cost_table, **judged}[kind]
        shown = yours if yours and kind in judged else records + marked(yours)
        tables = []
        for name in names:
            if yours:  # their corpus and scale, unless others are named
                if not any(record.run.chapter == name for record in yours):
                    raise UserError(f"{args.results} holds no run of {name}.")
                at = comparable_runs(name, yours, args.scale, args.corpus)
                options |= {"scale": at.scale, "corpus": at.corpus}
            tables.append(build(name, shown, **options))

    if args.format == "csv":
        print(as_csv(tables), end="")
    else:
        print("\n".join(getattr(table, args.format)() for table in tables), end="")
