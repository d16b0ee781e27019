"""Whether an English summary keeps to its source: by its words, and by an entailment model."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from sumbook.scoring.spelling import UNKNOWN
from sumbook.scoring.statistics import Measure
from sumbook.scoring.words import stems
from sumbook.text.tokenize import ESCAPES
from sumbook.usertext.english import FUNCTION_WORDS

Judge = Callable[[Sequence[str], Sequence[str]], list[bool]]  # (sources, summaries): contradicted

JUDGE = "facebook/bart-large-mnli"
NUMBER = re.compile(r"[\d#]+(?:[.,][\d#]+)*")
NO_WORD = re.compile("|".join([UNKNOWN.pattern, *ESCAPES.values()]), re.IGNORECASE)
DRAW_SEED = 0  # so that the judge reads the same rows of every system


def unsupported(summary: str, source: str) -> list[str]:
    """The summary's content words, names and numbers that the source lacks. Words are compared by
    their stems, so a synonym or an abbreviation counts as lacking. Masked numbers can be told apart
    only by their shape."""
    lacking = _content(summary) - _content(source)
    return sorted(lacking - set(stems(" ".join(FUNCTION_WORDS), "ascii")))


def _content(text: str) -> set[str]:
    text = NO_WORD.sub(" ", text)
    return {*NUMBER.findall(text), *stems(NUMBER.sub(" ", text), "ascii")}


def word_measures(summaries: Sequence[str], sources: Sequence[str]) -> dict[str, Measure]:
    """`unsupported` is the share of summaries with anything that their source lacks."""
    lacks = [bool(unsupported(*pair)) for pair in zip(summaries, sources, strict=True)]
    return {"unsupported": Measure("mean", np.array(lacks, dtype=float))}


def faithfulness_measures(
    summaries: Sequence[str], sources: Sequence[str], judge: Judge, count: int
) -> dict[str, Measure]:
    """It adds `contradicted`, a share of the `count` rows that are judged."""
    rows = sorted(np.random.RandomState(DRAW_SEED).permutation(len(sources))[:count].tolist())
    counts = np.zeros((len(sources), 2), dtype=np.uint8)  # contradicted, judged
    counts[rows, 0] = judge([sources[row] for row in rows], [summaries[row] for row in rows])
    counts[rows, 1] = 1
    return word_measures(summaries, sources) | {"contradicted": Measure("ratio", counts)}
