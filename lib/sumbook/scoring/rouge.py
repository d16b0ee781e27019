"""ROUGE-1, -2 and -L for one summary, as the Perl script ROUGE-1.5.5 computes them with `-m`.

rouge-score's scorers are not used, because they return ratios, which cannot be pooled over
references, and because importing them takes longer than scoring a test set.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from sumbook.scoring.protocols import Protocol
from sumbook.scoring.words import Words, stems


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
    ours = ngrams(stems(protocol.cut(summary), protocol.tokens), n)
    theirs = [ngrams(stems(protocol.cut(text), protocol.tokens), n) for text in references]
    return Overlap(
        hits=sum((ours & grams).total() for grams in theirs),
        in_summary=ours.total() * len(theirs),
        in_references=sum(grams.total() for grams in theirs),
    )


def rouge_l(summary: str, references: Sequence[str], protocol: Protocol) -> Overlap:
    """The longest common subsequence, or its union over sentences (Lin 2004)."""

    def prepare(text: str) -> list[Words]:
        return [stems(part, protocol.tokens) for part in protocol.parts(protocol.cut(text))]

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


def ngrams(words: Sequence[str], n: int) -> Counter[Words]:
    return Counter(zip(*(words[start:] for start in range(n))))


def _lcs_positions(reference: Words, summary: Words) -> list[int]:
    """Where in `reference` a longest common subsequence lies. Ties break as in the script."""
    if set(reference).isdisjoint(summary):
        return []
    places: dict[str, int] = defaultdict(int)  # for each word, a bit for each place in the summary
    for j, word in enumerate(summary):
        places[word] |= 1 << j

    # The usual table of lengths, at one bit a cell (Crochemore et al. 2001): along a row the length
    # grows by 0 or 1, and bit j of rows[i] is clear where it grows.
    rows = [(1 << len(summary)) - 1]
    for word in reference:
        above, matches = rows[-1], rows[-1] & places[word]
        rows.append(((above + matches) | (above - matches)) & rows[0])

    def length(i: int, j: int) -> int:
        """That of the longest common subsequence of reference[:i] and summary[:j]."""
        return j - (rows[i] & ((1 << j) - 1)).bit_count()

    positions = []
    i, j = len(reference), len(summary)
    while left := length(i, j):
        if reference[i - 1] == summary[j - 1]:
            i, j = i - 1, j - 1
            positions.append(i)
        elif length(i - 1, j) == left:
            i -= 1
        else:
            j -= 1
    return positions
