"""Starting a summarizer from word2vec's vectors, which are trained once and then cached."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from sumbook.corpora.cache import cached
from sumbook.corpora.prepared import Prepared
from sumbook.experiments.runs.progress import progress_bar, tell
from sumbook.nn.embeddings import WordEmbedding
from sumbook.nn.summarizer import Summarizer
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.text.corpus_kind import LARGE
from sumbook.text.vocabulary import Vocabulary
from sumbook.text.word2vec import word_vectors


@torch.no_grad()
def start_from_word2vec(
    network: Summarizer,
    train: Prepared,
    vocabulary: Vocabulary,
    recipe: SummarizerRecipe,
    seed: int,
) -> None:
    """Each vector is centred and set to the length of a random one, since word2vec's vectors
    share one large direction and grow with a word's frequency."""
    found = cached_vectors(train, vocabulary, recipe.embedding, seed, recipe.word2vec_epochs or 5)
    vectors = torch.from_numpy(found)
    seen = vectors.any(dim=-1, keepdim=True)
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(dim=0)) * seen
    if recipe.neighbours:
        network.shortlist.find_neighbours(vectors)
    if not recipe.word2vec_epochs:  # the neighbours were all that was wanted
        return
    vectors *= recipe.embedding_scale * recipe.embedding**0.5
    for table in {network.embedding, *network.decoder.modules()}:
        if isinstance(table, WordEmbedding) and table.embedding_dim == recipe.embedding:
            rows = slice(table.num_embeddings)
            table.weight.copy_(vectors[rows].where(seen[rows], table.weight))


def cached_vectors(
    train: Prepared, vocabulary: Vocabulary, size: int, seed: int, epochs: int
) -> np.ndarray:
    """A small corpus takes one core, so that the seed fixes its vectors. A large one takes every
    core, and all seeds share the result."""
    seed, workers = (seed, 1) if len(train) < LARGE else (1, os.cpu_count() or 1)

    def build(folder: Path) -> None:
        passes = 1 + epochs  # the first counts the words
        with progress_bar("word2vec", 2 * len(train) * passes, " texts", delay=1) as bar:
            texts = _Counted(train, bar)
            vectors = word_vectors(texts, vocabulary, size, seed, epochs, workers=workers)
        np.save(folder / "vectors.npy", vectors)

    def wait() -> None:
        tell("Waiting for another process to train word2vec.")

    key = {"word2vec": [size, seed, epochs], "texts": train.key, "words": vocabulary.words}
    return np.load(cached(key, build, wait) / "vectors.npy")


@dataclass(frozen=True)
class _Counted:
    """The sources and then the summaries, for as many passes as are wanted."""

    train: Prepared
    bar: tqdm

    def __iter__(self) -> Iterator[list[str]]:
        for text in chain(self.train.sources, self.train.targets):
            self.bar.update()
            yield text
