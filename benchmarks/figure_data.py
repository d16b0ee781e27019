"""Compute the data of the figures that need models whose weights are not committed.

    python benchmarks/figure_data.py RUN_FOLDER...

Each run's variant decides which figure it serves, and its data goes to book/figures/VARIANT.json
with the id of its record, so publish the same run. Only the model-written sample's text is stored.
words-lvt2k needs its corpus in $SUMBOOK_DATA, and stores counts alone.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from sumbook.corpora.store import load_split
from sumbook.display.figures.stories import FOLDER, Study
from sumbook.display.pages import chopra2016, nallapati2016, rush2015
from sumbook.errors import UserError, choose
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs.summarizing import pairs_of
from sumbook.experiments.runs.writer import Writer
from sumbook.files import write_whole
from sumbook.nn.batch import Pair
from sumbook.nn.shortlists import Shortlist
from sumbook.text.vocabulary import END, PAD, UNK

SIZES = (50, 100, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 5000, 7000, 10_000, 20_000, 50_000)


def coverage_study(
    writer: Writer,
    pairs: Sequence[Pair],
    sizes: Sequence[int] = SIZES,
    batches: Sequence[int] = (1, 10, nallapati2016.PAPER_BATCH, 200),
) -> dict[str, Any]:
    """Shares of the summaries' words, as counts alone. No list is given its batch's gold words,
    and the unknown word is never covered."""
    V = writer.vocabulary.target_size
    sizes = [*(size for size in sizes if size < V), V]

    def words_of(target: torch.Tensor) -> torch.Tensor:
        return target[(target != PAD) & (target != END)]

    every = words_of(writer.collate(pairs).target)

    def share(covered: int) -> float:
        return round(covered / len(every), 4)

    def in_batches_of(rows: int) -> dict[str, Any]:
        parts = [writer.collate(pairs[i : i + rows]) for i in range(0, len(pairs), rows)]
        listed, lengths = [], []
        for size in sizes:
            shortlist = Shortlist(len(writer.vocabulary), V, size, expand=False)
            covered = length = 0
            for source, target in parts:
                chosen, gold = shortlist.for_batch(source, target[:, :0]), words_of(target)
                assert chosen is not None
                covered += int(torch.isin(gold[gold != UNK], chosen).sum())
                length += len(chosen) * len(target)
            listed.append(share(covered))
            lengths.append(round(length / len(pairs)))
        return {"rows": rows, "listed": listed, "words": lengths}

    frequent = [share(int(((every < size) & (every != UNK)).sum())) for size in sizes]
    return {
        "rows": len(pairs),
        "vocabulary": V,
        "sizes": sizes,
        "frequent": frequent,
        "known": frequent[-1],
        "batches": [in_batches_of(rows) for rows in batches],
    }


STUDIES = {
    **dict.fromkeys(rush2015.ENCODERS, rush2015.expectation_study),
    **dict.fromkeys(chopra2016.POSITIONS, chopra2016.attention_study),
    nallapati2016.HIERARCHICAL: nallapati2016.sentence_study,
    nallapati2016.SHORTLISTED: coverage_study,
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
        write_whole(FOLDER, {f"{found.variant}.json": f"{found.model_dump_json()}\n".encode()})
        print(f"Wrote book/figures/{found.variant}.json from record {found.record}.")


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
