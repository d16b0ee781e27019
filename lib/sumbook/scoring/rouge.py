"""ROUGE-1, -2 and -L for one summary, as the Perl script ROUGE-1.5.5 computes them with `-m`.

The tokenizer is rouge-score's. Its scorers are not used, because they return ratios, which cannot
be pooled over references, and because importing them takes longer than scoring a test set.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from rouge_score.tokenize import tokenize

from sumbook.scoring import stemmer
from sumbook.scoring.protocols import Protocol

Words = tuple[str, ...]

SENTENCE_END = re.compile(r"(?<=\s[.!?])\s")


class Overlap(NamedTuple):
    """Counts summed over the references, so the summary is counted once for each."""

    hits: int
    in_summary: int
    in_references: int

    @property
    def recall(self) -> float:
        return self.hits / self.in_references if self.hits else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.hits / (self.in_summary + self.in_references) if self.hits else 0.0


def rouge_n(summary: str, references: Sequence[str], protocol: Protocol, n: int) -> Overlap:
    """Shared n-grams. Each counts as often as it occurs in the text that has it less often."""
    ours = ngrams(stems(protocol.cut(summary)), n)
    theirs = [ngrams(stems(protocol.cut(reference)), n) for reference in references]
    return Overlap(
        hits=sum((ours & grams).total() for grams in theirs),
        in_summary=ours.total() * len(theirs),
        in_references=sum(grams.total() for grams in theirs),
    )


def rouge_l(summary: str, references: Sequence[str], protocol: Protocol) -> Overlap:
    """The longest common subsequence, or under `cnndm` its union over sentences (Lin 2004)."""

    def prepare(text: str) -> list[Words]:
        text = protocol.cut(text)
        return [stems(part) for part in (sentences(text) if protocol.by_sentence else [text])]

    ours = prepare(summary)
    our_words = Counter(chain.from_iterable(ours))
    hits = in_references = 0
    for reference in references:
        matched: Counter[str] = Counter()
        for sentence in prepare(reference):
            positions = set().union(*(_lcs_positions(sentence, other) for other in ours))
            matched.update(sentence[position] for position in positions)
            in_references += len(sentence)
        hits += (matched & our_words).total()  # a word of the summary is spent once
    return Overlap(hits, our_words.total() * len(references), in_references)


@lru_cache(maxsize=1 << 14)
def stems(text: str) -> Words:
    """Runs of ASCII letters and digits, in lower case, stemmed if longer than three."""
    # The script reads bytes. Python would lower-case "İ" into a letter that ROUGE counts.
    return tuple(tokenize(text.encode("ascii", errors="replace").decode(), stemmer))


def sentences(text: str) -> list[str]:
    """The lines of a text. One line alone is split after each of the tokens `.`, `!` and `?`."""
    text = text.strip()
    return text.split("\n") if "\n" in text else SENTENCE_END.split(text)


def ngrams(words: Sequence[str], n: int) -> Counter[Words]:
    return Counter(zip(*(words[start:] for start in range(n))))


def _lcs_positions(reference: Words, summary: Words) -> list[int]:
    """Where in `reference` a longest common subsequence lies. Ties break as in the script."""
    shared = set(reference) & set(summary)
    if not shared:
        return []
    lengths = [[0] * (len(summary) + 1)]  # lengths[i][j] is for reference[:i] and summary[:j]
    for word in reference:
        above = row = lengths[-1]
        if word in shared:
            row = [0]
            for j, other in enumerate(summary):
                row.append(above[j] + 1 if word == other else max(above[j + 1], row[j]))
        lengths.append(row)

    positions = []
    i, j = len(reference), len(summary)
    while lengths[i][j]:
        if reference[i - 1] == summary[j - 1]:
            i, j = i - 1, j - 1
            positions.append(i)
        elif lengths[i - 1][j] >= lengths[i][j - 1]:
            i -= 1
        else:
            j -= 1
    return positions
