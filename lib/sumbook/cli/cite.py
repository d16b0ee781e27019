"""Print a chapter's result with its recipe, and BibTeX for the paper and the book.

With no chapter, it prints them for every chapter.

example: sumbook cite rush2015
"""

import argparse

from sumbook.paths import RESULTS


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chapter", nargs="?", metavar="CHAPTER")


def run(args: argparse.Namespace) -> None:
    from sumbook.display.bibliography import BOOK_KEY, bibtex
    from sumbook.display.citing import citation
    from sumbook.experiments.records.record import load_records
    from sumbook.papers import chapters

    records = load_records(RESULTS)
    names = chapters() if args.chapter is None else [args.chapter]
    print(*(citation(name, records) for name in names), bibtex(BOOK_KEY), sep="\n\n")
