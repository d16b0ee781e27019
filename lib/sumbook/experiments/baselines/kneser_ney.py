"""An interpolated, modified Kneser-Ney language model (Chen and Goodman 1998)."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from sumbook.text.vocabulary import END

START = -1
Gram = tuple[int, ...]


class KneserNey:
    """Over the word ids below `words`. Each sentence gets END appended, as a decoder's does."""

    def __init__(self, sentences: Iterable[Sequence[int]], words: int, order: int = 5):
        self.words, self.order = words, order
        counts: list[Counter[Gram]] = [Counter() for _ in range(order + 1)]
        for sentence in sentences:
            for gram in self._grams(sentence):
                counts[len(gram)][gram] += 1
        # A shorter n-gram counts the different words seen before it. One that opens a sentence
        # has none, and keeps its plain count.
        for n in range(order, 1, -1):
            counts[n - 1].update(gram[1:] for gram in counts[n])

        self.kept: dict[Gram, float] = {}  # a count less its discount
        self.total: defaultdict[Gram, float] = defaultdict(float)  # by context
        self.freed: defaultdict[Gram, float] = defaultdict(float)  # by context
        for level in counts[1:]:
            discount = discounts(level.values())
            for gram, count in level.items():
                taken = discount[min(count, 3) - 1]
                self.kept[gram] = count - taken
                self.total[gram[:-1]] += count
                self.freed[gram[:-1]] += taken

    def probability(self, gram: Gram) -> float:
        """p(last word | the words before it), built up from the uniform distribution."""
        p = 1 / self.words
        for start in reversed(range(len(gram))):
            if total := self.total.get(context := gram[start:-1]):
                p = (self.kept.get(gram[start:], 0.0) + self.freed[context] * p) / total
        return p

    def loss(self, sentence: Sequence[int]) -> tuple[float, int]:
        """A sentence's negative log-likelihood, and its number of predictions."""
        grams = self._grams(sentence)
        return -sum(math.log(self.probability(gram)) for gram in grams), len(grams)

    def _grams(self, sentence: Sequence[int]) -> list[Gram]:
        padded = (START, *sentence, END)
        return [padded[max(end - self.order, 0) : end] for end in range(2, len(padded) + 1)]


def discounts(counts: Iterable[int]) -> list[float]:
    """For n-grams seen once, twice, and more often. Too few counts for the estimate give 0.75."""
    n = Counter(counts)
    if not all(n[k] for k in (1, 2, 3, 4)):
        return [0.75] * 3
    y = n[1] / (n[1] + 2 * n[2])
    return [max(k - (k + 1) * y * n[k + 1] / n[k], 0.05) for k in (1, 2, 3)]
