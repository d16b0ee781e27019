"""Words and their ids."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sumbook.text.tokenize import UNKNOWN

PAD, UNK, END = 0, 1, 2  # END also starts a summary
SPECIALS = ("<pad>", UNKNOWN, "</s>")


@dataclass(frozen=True)
class Vocabulary:
    """One numbering for source and summary, ordered by frequency in the training summaries.

    So "the n most frequent target words" are the ids below n, and the words that a decoder can
    generate are the ids below `target_size`.
    """

    words: list[str]
    counts: list[int]  # in the training summaries
    target_size: int

    @classmethod
    def build(
        cls,
        sources: Iterable[Sequence[str]],
        targets: Sequence[Sequence[str]] = (),
        **limits: Any,
    ) -> "Vocabulary":
        """From tokenized texts, with the limits that `from_counts` takes."""
        in_sources = Counter(word for source in sources for word in source)
        in_targets = Counter(word for target in targets for word in target)
        return cls.from_counts(in_sources, in_targets, len(targets), **limits)

    @classmethod
    def from_counts(
        cls,
        in_sources: Counter[str],
        in_targets: Counter[str],
        summaries: int,
        *,
        size: int | None = None,
        target_size: int | None = None,
        min_count: int = 1,
    ) -> "Vocabulary":
        """Keep the `size` most frequent words that occur at least `min_count` times in all.
        A tie goes to the word that was counted first."""
        total = in_sources + in_targets
        kept = [w for w, n in total.most_common() if n >= min_count and w not in SPECIALS]
        kept = kept[: size and size - len(SPECIALS)]
        words = [*SPECIALS, *sorted(kept, key=lambda word: -in_targets[word])]
        target_size = min(target_size or len(words), len(words))
        counts = [in_targets[word] for word in words]
        counts[UNK] += in_targets.total() - sum(counts[:target_size])
        counts[END] = summaries
        return cls(words, counts, target_size)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def encode(self, tokens: Iterable[str], source: Sequence[str] = ()) -> list[int]:
        """A word outside the vocabulary is UNK, unless it is in `source`. Then its id is the
        vocabulary's size plus its first position there, so that a pointer can name it."""
        ids = self.ids
        return [
            ids[word] if word in ids else len(self) + source.index(word) if word in source else UNK
            for word in tokens
        ]

    def decode(self, ids: Iterable[int], source: Sequence[str] = ()) -> list[str]:
        return [self.words[i] if i < len(self) else source[i - len(self)] for i in ids]
