"""Score one network's published Gigaword headlines with rouge-score, and as the Perl script does.

It needs gigaword-35k in $SUMBOOK_DATA, and stores no text.

    python -m benchmarks.rouge_package
"""

import sys
from dataclasses import asdict

from benchmarks.report import report

from sumbook.corpora.store import load_split
from sumbook.display.pages.comparison import summarizer_runs
from sumbook.display.pages.yardsticks import MODEL, package_less_script
from sumbook.errors import UserError
from sumbook.experiments.records.comparable import decoded
from sumbook.experiments.records.record import load_records


def main() -> None:
    record = decoded(summarizer_runs(load_records()), MODEL, {}).records[0]
    references = [row["targets"][0] for row in load_split(record.tested_on, "test").rows]
    found = package_less_script(record.outputs(), references)
    moves = {way: list(map(asdict, differences)) for way, differences in found.items()}
    report("rouge_package", {"record": record.id, "moves": moves})


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
