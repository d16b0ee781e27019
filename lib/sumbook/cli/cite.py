"""Print results with their intervals, recipes and record ids, and BibTeX for paper and book.

WHAT is a chapter, CHAPTER:VARIANT, a record's id or a folder of runs. A chapter stands for its
main system, at each scale that has run. With nothing named, it cites every chapter.

examples: sumbook cite rush2015
          sumbook cite rush2015:abs,beam=1
          sumbook cite chopra2016:ras-lstm --scale cpu --tested-on duc2004
          sumbook cite runs/mine
"""

import argparse

from sumbook.cli._shared import add_lookup, lookup_for


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="WHAT")
    add_lookup(parser)


def run(args: argparse.Namespace) -> None:
    from sumbook.display.citing import Citation, citation, cite_systems
    from sumbook.errors import UserError
    from sumbook.papers import chapters

    lookup, narrowed = lookup_for(args), args.scale or args.corpus or args.tested_on
    if narrowed and not args.words:
        raise UserError("Name what to cite, such as rush2015 or rush2015:abs.")
    if args.results and not args.words:
        args.words = [str(args.results)]
    found = []
    for word in args.words or chapters():
        if word not in chapters():
            found.append(cite_systems(lookup.find(word)))
        elif narrowed:
            found.append(cite_systems(lookup.find(f"{word}:")))
        else:
            found.append(citation(word, lookup.book))
    sentences = [sentence for each in found for sentence in each.sentences]
    print(Citation(sentences, [chapter for each in found for chapter in each.chapters]))
