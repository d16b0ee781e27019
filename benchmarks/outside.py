"""Add someone else's system to book/outside, from its summaries of a corpus's test split.

The record keeps each row's scores, and none of the text.
"""

import argparse
import sys

from sumbook.corpora.install import check_name
from sumbook.corpora.store import load_split
from sumbook.errors import UserError
from sumbook.experiments.records.outside import write_outside
from sumbook.scoring.files import TextFile, read_systems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="what `sumbook compare` will call it")
    parser.add_argument("summaries", help="a file with one for each test row, in order")
    parser.add_argument("--corpus", required=True)
    parser.add_argument("--title", required=True, help="what a table will call it")
    parser.add_argument("--source", required=True, help="where the summaries were released")
    args = parser.parse_args()

    check_name(args.name)
    split = load_split(args.corpus, "test")
    _, (summaries,) = read_systems([args.summaries], TextFile.of(split))
    record = write_outside(args.name, args.title, args.source, summaries, split)
    print(f"Wrote {record.folder}")


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
