"""The linguistic features of Nallapati et al. (2016): part of speech, entity, TF and IDF."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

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

    def __call__(self, words: Sequence[str], tags: Tags | None = None) -> list[list[int]]:
        """Four ids for each word, as four columns. TF is a word's count over the source's
        length; IDF is log((N + 1) / (n + 1)) over its largest value. Both get equal bins.
        Tagging is slow, so a caller that has kept the words' `tag_ids` passes them."""
        tags, counts, most = tags or tag_ids(words), Counter(words), math.log(self.documents + 1)
        idf = (1 - math.log(self.containing.get(word, 0) + 1) / most for word in words)
        return [
            [part for part, _ in tags],
            [entity for _, entity in tags],
            [_bin(counts[word] / len(words)) for word in words],
            [_bin(value) for value in idf],
        ]


def tag_ids(words: Sequence[str]) -> Tags:
    from sumbook.text.tagger import ENTITIES, PARTS_OF_SPEECH, tag  # slow to import

    return [(PARTS_OF_SPEECH.index(part), ENTITIES.index(entity)) for part, entity in tag(words)]


def _bin(share: float) -> int:
    return min(int(share * BINS), BINS - 1)
