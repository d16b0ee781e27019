"""Compute the data of the figures that need models whose weights are not committed.

    python benchmarks/figure_data.py RUN_FOLDER...

Each run's variant decides which figure it serves, and its data goes to book/figures/VARIANT.json
with the id of its record, so publish the same run. Only the model-written sample's text is stored.
words-lvt2k needs its corpus in $SUMBOOK_DATA, and stores counts alone.
"""

import argparse
import sys
from pathlib import Path

from sumbook.corpora.store import load_split
from sumbook.display.figures.stored import Study, save_study
from sumbook.display.pages import chopra2016, nallapati2016, rush2015
from sumbook.errors import UserError, choose
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs.summarizing import pairs_of
from sumbook.experiments.runs.writer import Writer

STUDIES = {
    **dict.fromkeys(rush2015.ENCODERS, rush2015.expectation_study),
    **dict.fromkeys(chopra2016.POSITIONS, chopra2016.attention_study),
    nallapati2016.HIERARCHICAL: nallapati2016.sentence_study,
    nallapati2016.SHORTLISTED: nallapati2016.coverage_study,
}


def study(folder: Path) -> Study:
    record = read_record(folder)
    run = record.run
    compute = STUDIES[choose("variant for a figure", run.variant, STUDIES)]
    if run.scale == "smoke":
        raise UserError(f"{folder} is a smoke run, which shows nothing real.")
    writer = Writer.load(folder, "cpu")
    if run.variant == nallapati2016.HIERARCHICAL and writer.recipe.sentences == 1:
        raise UserError(f"{folder} reads one sentence. Train it with sentences=2.")
    if run.variant == nallapati2016.SHORTLISTED:
        return Study.of(record, compute(writer, pairs_of(writer, load_split(run.corpus, "valid"))))
    return Study.of(record, compute(writer))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("runs", nargs="+", type=Path, help=f"of {', '.join(STUDIES)}")
    for found in [study(folder) for folder in parser.parse_args().runs]:
        save_study(found)
        print(f"Wrote book/figures/{found.variant}.json from record {found.record}.")


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
