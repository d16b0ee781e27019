"""From labelled reviews to tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
import torch

from sumbook.corpora.store import Split
from sumbook.errors import UserError
from sumbook.nn.batch import Reviews
from sumbook.text.review_tokens import Span, sentence_spans, words
from sumbook.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Review:
    text: str
    spans: list[Span]  # of its sentences
    words: list[str]
    lengths: list[int]  # the words in each sentence
    label: int
    ids: np.ndarray | None = field(default=None, compare=False)

    @classmethod
    def read(cls, text: str, label: int = 0, any_script: bool = True) -> "Review":
        spans = sentence_spans(text) or [(0, 0)]  # an empty corpus row still gets a score
        found = [[word for word, _ in words(text[a:b], any_script)] for a, b in spans]
        tokens = [word for sentence in found for word in sentence]
        return cls(text, spans, tokens, [len(sentence) for sentence in found], label)

    def encoded(self, vocabulary: Vocabulary) -> "Review":
        """With its words looked up, which training need then not do in each epoch."""
        if self.ids is not None:
            return self
        return replace(self, ids=np.array(vocabulary.encode(self.words), dtype=np.int32))

    @property
    def sentences(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def __len__(self) -> int:
        return len(self.spans)


def read_reviews(split: Split, any_script: bool = True) -> list[Review]:
    return [Review.read(row["text"], int(row["label"]), any_script) for row in split.rows]


def hold_out(split: Split, rows: int | None) -> tuple[Split, Split]:
    """Training rows, and `rows` validation rows, but at most a tenth. Every seed gets the same."""
    if len(split.rows) < 10:
        raise UserError(f"{split.corpus} needs a valid split, or 10 or more training rows.")
    order = np.random.RandomState(0).permutation(len(split.rows))  # a stream that NumPy keeps fixed
    held = set(order[: len(order) // 10][:rows].tolist())
    train = [row for index, row in enumerate(split.rows) if index not in held]
    valid = [split.rows[index] for index in sorted(held)]
    return Split(split.corpus, "train", train), Split(split.corpus, "valid", valid)


def collate(
    reviews: Sequence[Review], vocabulary: Vocabulary, device: torch.device | str = "cpu"
) -> Reviews:
    columns = (
        np.concatenate([cast(np.ndarray, review.encoded(vocabulary).ids) for review in reviews]),
        [length for review in reviews for length in review.lengths],
        [len(review) for review in reviews],
        [review.label for review in reviews],
    )
    return Reviews(*(torch.from_numpy(np.array(c, dtype=np.int64)).to(device) for c in columns))
