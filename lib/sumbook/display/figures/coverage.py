"""How many headline words the large-vocabulary trick's lists hold."""

from collections.abc import Sequence
from typing import Any

import torch

from sumbook.display.figures.stored import load_study, provenance
from sumbook.display.interactive import Interactive
from sumbook.experiments.runs.writer import Writer
from sumbook.nn.batch import Pair
from sumbook.nn.shortlists import Shortlist
from sumbook.text.vocabulary import END, PAD, UNK

VARIANT = "words-lvt2k"
SIZES = (50, 100, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 5000, 7000, 10_000, 20_000, 50_000)
PAPER_SIZE, PAPER_BATCH = 2000, 50


def coverage_study(
    writer: Writer,
    pairs: Sequence[Pair],
    sizes: Sequence[int] = SIZES,
    batches: Sequence[int] = (1, 10, PAPER_BATCH, 200),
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


def coverage_figure() -> Interactive:
    study = load_study(VARIANT)
    data = study.data
    size = data["sizes"].index(PAPER_SIZE)
    batch = [found["rows"] for found in data["batches"]].index(PAPER_BATCH)
    return Interactive(
        "coverage",
        "The share of headline words that a batch's vocabulary holds",
        {**data, "size": size, "batch": batch},
        f"Coverage against size. At {PAPER_SIZE:,} words, the list for a batch of {PAPER_BATCH} "
        f"holds {data['batches'][batch]['listed'][size]:.1%} of headline words, frequent words "
        f"alone {data['frequent'][size]:.1%}, and the whole vocabulary {data['known']:.1%}.",
        "The figure opens at the paper's sizes. The gap between the curves is what source words "
        "add, and the gap up to the dotted line is what the trick loses. A batch of one is the "
        "case in decoding. Words above the dotted line are outside the vocabulary, where only a "
        f"pointer can reach. Counted on {data['rows']:,} validation pairs, batched in file order, "
        f"before any gold word is added. {provenance(study)}",
    )
