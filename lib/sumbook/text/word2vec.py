"""word2vec vectors, trained on the corpus at hand."""

from collections.abc import Sequence

import numpy as np
from gensim.models import Word2Vec

from sumbook.text.vocabulary import Vocabulary


def word_vectors(
    texts: Sequence[Sequence[str]], vocabulary: Vocabulary, size: int, seed: int, epochs: int = 5
) -> np.ndarray:
    """Skip-gram vectors [V, size]. A word that the texts lack gets zeros.

    One worker, because gensim's threads race and a seed would no longer fix the result.
    """
    known = [[word for word in text if word in vocabulary.ids] for text in texts]
    model = Word2Vec(
        known, vector_size=size, sg=1, min_count=1, epochs=epochs, seed=seed, workers=1
    )
    vectors = np.zeros((len(vocabulary), size), dtype=np.float32)
    vectors[vocabulary.encode(model.wv.index_to_key)] = model.wv.vectors
    return vectors
