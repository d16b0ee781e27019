"""What the four summarizing papers share: recipe fields, scales, and the word tables."""

from typing import Any

import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import nn

from sumbook.corpora.identity import Lengths
from sumbook.corpora.kinds import corpus_kind, known_as
from sumbook.corpora.pairs import TextSettings
from sumbook.nn.embeddings import WordEmbedding
from sumbook.nn.interface import Decoder
from sumbook.nn.output import WordSoftmax
from sumbook.nn.pointer import Switch
from sumbook.nn.shortlists import Shortlist
from sumbook.nn.summarizer import Summarizer
from sumbook.papers.paper import Changes, Recipe
from sumbook.search.settings import SearchSettings
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.settings import Share


class SummarizerRecipe(Recipe, TextSettings, SearchSettings):
    embedding: PositiveInt = 128
    """D, the size of a word's vector."""
    embedding_scale: PositiveFloat = 0.1
    """The standard deviation of the vectors at the start."""
    word2vec_epochs: NonNegativeInt = 0
    """Start the vectors from word2vec, trained for this many passes over the training split."""
    shared_embeddings: bool = False
    """Use one table for the source, the summary and the output layer."""
    frequency_bias: bool = False
    """Start each word's output bias at its log frequency."""
    copy_start: NonNegativeFloat = 0.0
    """With a shared table, start the model off as a copier of what it attends to: the map from
    context to output gets this multiple of the identity, and recurrent encoders start as wires."""
    shortlist: PositiveInt | None = None
    """Train with a softmax over this many words a batch, not the whole vocabulary."""
    calibrate_shortlist: bool = False
    """Correct for the words that a shortlist leaves out, so that perplexity stays meaningful."""
    neighbours: bool = False
    """Add each source word's nearest neighbour, by word2vec, to the shortlist."""
    dropout: Share = 0.0
    """On the embeddings and on the output layer's input."""
    swaps: Share = 0.0
    """How often, in training, a source word is swapped for another in both source and summary."""
    feedback: Share = 0.0
    """How often, in training, the decoder reads its own word in place of the gold one."""
    bleu_rows: NonNegativeInt = 0
    """Add BLEU on this many validation rows to each point of the training curve."""


class Tables:
    """Hands out a model's embedding tables and, last, its output layer. With
    `shared_embeddings` every table is the same one."""

    def __init__(self, recipe: SummarizerRecipe, vocabulary: Vocabulary, source_size: int = 0):
        self.recipe, self.vocabulary = recipe, vocabulary
        size = recipe.embedding if recipe.shared_embeddings else source_size or recipe.embedding
        self.source = WordEmbedding(len(vocabulary), size, recipe.dropout, recipe.embedding_scale)

    def target(self, size: int = 0) -> WordEmbedding:
        r = self.recipe
        if r.shared_embeddings:
            return self.source
        words = self.vocabulary.target_size
        return WordEmbedding(words, size or r.embedding, r.dropout, r.embedding_scale)

    def softmax(self, features: int, narrow: bool) -> WordSoftmax:
        """A shared table has rows of size D, so the features are first mapped to D. `narrow`
        asks for that map in any case."""
        r, words = self.recipe, self.vocabulary.target_size
        narrow = narrow or r.shared_embeddings
        project = nn.Linear(features, r.embedding, bias=False) if narrow else nn.Identity()
        if r.shared_embeddings and r.copy_start:
            (W,) = project.parameters()  # a decoder puts its context last
            W.detach()[:, -r.embedding :].diagonal().add_(r.copy_start)
        width = r.embedding if narrow else features
        table = self.source if r.shared_embeddings else WordEmbedding(words, width, 0, width**-0.5)
        counts = torch.tensor(self.vocabulary.counts[:words]) + 0.5
        bias = (counts / counts.sum()).log() if r.frequency_bias else torch.zeros(words)
        return WordSoftmax(project, table, bias)

    def join(
        self,
        encoder: nn.Module,
        decoder: Decoder,
        narrow: bool = False,
        switch: type[Switch] | None = None,
    ) -> Summarizer:
        r, words = self.recipe, self.vocabulary
        return Summarizer(
            self.source,
            encoder,
            decoder,
            self.softmax(decoder.width, narrow),
            Shortlist(
                len(words), words.target_size, r.shortlist, r.neighbours, r.calibrate_shortlist
            ),
            switch=switch(decoder.width) if switch else None,
            dropout=r.dropout,
            feedback=r.feedback,
            swaps=r.swaps,
        )


CORPORA = {"cpu": "gigaword-35k", "gpu": "gigaword-35k", "paper": "gigaword"}

# Below the paper's scale: the changes that make little data go far. The `cpu` values were chosen
# on the validation split of gigaword-35k, with each paper's headline variant.
SMALL_DATA: dict[str, Any] = {
    "shared_embeddings": True,
    "frequency_bias": True,
    "embedding_scale": 0.25,
    "copy_start": 3.0,
    "swaps": 0.15,
    "shortlist": 2000,
    "calibrate_shortlist": True,
    "frequent_words": 1000,
    "optimizer": "adam",
    "schedule": "linear",
    "clip": 1.0,
    "patience": 3,
    "no_unknown": True,
    "no_repeat": 1,
}
SMOKE = SMALL_DATA | {
    "train_rows": 240,
    "valid_rows": 30,
    "test_rows": 30,
    "vocabulary": 1000,
    "shortlist": 600,
    "frequent_words": 100,
    "examples": 480,
    "batch_size": 40,
    "learning_rate": 0.01,
    "embedding": 16,
    "beam": 2,
    "min_length": 4,
    "max_length": 8,
}
CPU = SMALL_DATA | {
    "precision": "auto",
    "vocabulary": 16000,
    "examples": 210_000,
    "validate_every": 35_000,
    "batch_size": 128,
    "learning_rate": 0.003,
    "embedding": 128,
    "dropout": 0.1,
}
GPU = CPU | {
    "vocabulary": 30000,
    "examples": 700_000,
    "batch_size": 256,
    "learning_rate": 0.002,
    "embedding": 256,
    "embedding_scale": 0.18,
    "dropout": 0.3,
    "shortlist": 4000,
}
# The most tokens of a text that each scale can afford to read.
SOURCE_WORDS = {"smoke": 100, "cpu": 200, "gpu": 400, "paper": 800}


def for_corpus(corpus: str, scale: str, usual: Changes) -> Changes:
    """The scales were written for Gigaword. These are the changes for a corpus of another kind."""
    kind = corpus_kind(corpus)
    changes: dict[str, object] = {"preprocessing": kind.preprocessing}
    if kind.sentences:
        changes |= {"sentences": kind.sentences}
    if known_as(corpus) == "reuters21578" and scale == "cpu":  # eight passes
        changes |= {"examples": 107_200, "validate_every": 13_400}
    if kind.repeats and usual.get("no_repeat"):
        changes |= {"no_repeat": 3}
    if kind.genre == "documents" and scale != "smoke":
        changes |= for_documents(scale)
    if kind.lengths:
        fixed = "min_length" in usual and usual["min_length"] == usual.get("max_length")
        changes |= for_lengths(kind.lengths, scale, fixed and kind.genre == "headlines")
    return changes


def for_documents(scale: str) -> Changes:
    """The lengths are those of CNN/Daily Mail."""
    changes: dict[str, object] = {"max_source_words": SOURCE_WORDS[scale], "max_target_words": 100}
    # Where repeats are allowed, a reward for length is a reward for going round in a loop.
    changes |= {"min_length": 0, "max_length": 100, "no_repeat": 0, "length_penalty": 0.0}
    if scale != "paper":
        changes |= {"min_length": 35, "batch_size": 32}
    if scale == "cpu":
        changes |= {"examples": 50_000, "validate_every": 10_000}
    return changes


def for_lengths(lengths: Lengths, scale: str, fixed: bool) -> Changes:
    return {
        "max_source_words": min(lengths.text, SOURCE_WORDS[scale]),
        "max_target_words": 2 * lengths.longest,  # which cuts only outliers
        "min_length": lengths.usual if fixed else lengths.shortest,
        "max_length": lengths.usual if fixed else lengths.longest,
    }
