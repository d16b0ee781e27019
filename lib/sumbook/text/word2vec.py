"""word2vec vectors, trained on the corpus at hand."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sumbook.errors import UserError
from sumbook.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class _Known:
    """The texts without their unknown words, read afresh on each of gensim's passes."""

    texts: Iterable[Sequence[str]]
    vocabulary: Vocabulary

    def __iter__(self) -> Iterator[list[str]]:
        ids = self.vocabulary.ids
        return ([word for word in text if word in ids] for text in self.texts)


def word_vectors(
    texts: Iterable[Sequence[str]],
    vocabulary: Vocabulary,
    size: int,
    seed: int,
    epochs: int = 5,
    *,
    skip_gram: bool = True,
    workers: int = 1,
) -> np.ndarray:
    """Skip-gram or continuous-bag-of-words vectors [V, size]. A word that the texts lack gets
    zeros. The texts are read several times, so an iterator will not do.

    Several workers race, so the seed fixes the result only for one.
    """
    try:
        from gensim.models import Word2Vec
    except ModuleNotFoundError:
        raise UserError(
            "This run trains word2vec, which needs the package gensim. Install Sumbook with "
            "Python 3.11 to 3.13: gensim 4.4 has no wheel for a later one."
        ) from None
    known = _Known(texts, vocabulary)
    model = Word2Vec(
        known,
        vector_size=size,
        sg=skip_gram,
        min_count=1,
        epochs=epochs,
        seed=seed,
        workers=workers,
    )
    vectors = np.zeros((len(vocabulary), size), dtype=np.float32)
    vectors[vocabulary.encode(model.wv.index_to_key)] = model.wv.vectors
    return vectors
