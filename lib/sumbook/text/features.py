"""The linguistic features of Nallapati et al. (2016): part of speech, entity, TF and IDF."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

BINS = 50
FEATURE_CLASSES = (40, 5, BINS, BINS)

Tags = Sequence[Sequence[int]]  # each word's part of speech and entity tag


@dataclass(frozen=True)
class WordFeatures:
    documents: int
    containing: dict[str, int]  # how many training sources hold each word of the vocabulary

    @classmethod
    def fit(cls, sources: Sequence[Sequence[str]], words: Sequence[str]) -> "WordFeatures":
        counts = Counter(word for source in sources for word in set(source))
        return cls(len(sources), {word: counts[word] for word in words})

    @cached_property
    def idf_bins(self) -> dict[str, int]:
        """IDF is log((N + 1) / (n + 1)), over its largest value."""
        most = math.log(self.documents + 1)
        return {word: _bin(1 - math.log(n + 1) / most) for word, n in self.containing.items()}

    def __call__(self, words: Sequence[str], tags: Tags | None = None) -> list[list[int]]:
        """Four ids for each word, as four columns. TF is a word's count over the source's
        length. TF and IDF get equal bins. Tagging is slow, so a caller that has kept the words'
        `tag_ids` passes them."""
        tags, counts, idf = tags or tag_ids(words), Counter(words), self.idf_bins
        tf = {count: _bin(count / len(words)) for count in set(counts.values())}
        return [
            [part for part, _ in tags],
            [entity for _, entity in tags],
            [tf[counts[word]] for word in words],
            [idf.get(word, BINS - 1) for word in words],
        ]


def tag_ids(words: Sequence[str]) -> Tags:
    from sumbook.text.tagger import ENTITIES, PARTS_OF_SPEECH, tag  # slow to import

    return [(PARTS_OF_SPEECH.index(part), ENTITIES.index(entity)) for part, entity in tag(words)]


def _bin(share: float) -> int:
    return min(int(share * BINS), BINS - 1)
