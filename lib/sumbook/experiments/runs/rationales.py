"""Agreement with the passages that people marked as the reasons for a review's label."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from sumbook.corpora.reviews import Review
from sumbook.corpora.store import Split
from sumbook.errors import UserError
from sumbook.experiments.runs.rankings import Rankings
from sumbook.saliency.extraction import extract
from sumbook.scoring.statistics import Measure

CORPUS = "movie_rationales"


def marked_sentences(split: Split, reviews: Sequence[Review]) -> np.ndarray:
    """True on each sentence that overlaps a rationale, a span [start, end) of the text: [N]."""
    try:
        return np.array(
            [
                any(start < right and left < end for left, right in row["rationales"])
                for row, review in zip(split.rows, reviews)
                for start, end in review.spans
            ]
        )
    except (KeyError, TypeError, ValueError):
        raise UserError(
            f'Each {split.name} row of {split.corpus} needs "rationales": [[start, end], ...].'
        ) from None


def agreement(rankings: Rankings, marked: np.ndarray, sizes: np.ndarray) -> dict[str, Measure]:
    """For each method, `marked_METHOD` is the share of its two best sentences that are marked, and
    `auc_METHOD` the chance that it puts a marked sentence above an unmarked one of that review.

    A random ranking expects `marked_chance`, and an AUC of 50.
    """
    starts = np.cumsum(sizes) - sizes
    count = np.add.reduceat(marked, starts)
    pairs = count * (sizes - count)  # none if all of a review, or none of it, is marked
    measures = {"marked_chance": Measure("mean", count / sizes)}
    for name, scores in rankings.items():
        hits = np.add.reduceat(marked & extract(scores, sizes, 2), starts)
        measures[f"marked_{name}"] = Measure("mean", hits / np.minimum(sizes, 2))
        ranks = np.concatenate([rankdata(part) for part in np.split(scores, starts[1:])])
        wins = np.add.reduceat(ranks * marked, starts) - count * (count + 1) / 2  # Mann-Whitney
        measures[f"auc_{name}"] = Measure("ratio", np.c_[wins / np.maximum(pairs, 1), pairs > 0])
    return measures
