"""A summarizer's embedding tables and output layer, which every paper makes in the same way."""

import torch
from torch import nn

from sumbook.nn.embeddings import WordEmbedding
from sumbook.nn.encoders import ScaledKeys
from sumbook.nn.interface import Decoder
from sumbook.nn.output import WordSoftmax
from sumbook.nn.pointer import Switch
from sumbook.nn.shortlists import Shortlist
from sumbook.nn.summarizer import Summarizer
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.text.vocabulary import Vocabulary


class Tables:
    """Hands out a model's embedding tables and, last, its output layer. With
    `shared_embeddings` the weights are tied: every table is the same one."""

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

    def softmax(self, features: int, project_first: bool) -> WordSoftmax:
        """A shared table has rows of size D, so the features are first mapped to D.
        `project_first` asks for that map in any case."""
        r, words = self.recipe, self.vocabulary.target_size
        project_first = project_first or r.shared_embeddings
        project = nn.Linear(features, r.embedding, bias=False) if project_first else nn.Identity()
        width = r.embedding if project_first else features
        table = self.source if r.shared_embeddings else WordEmbedding(words, width, 0, width**-0.5)
        counts = torch.tensor(self.vocabulary.counts[:words]) + 0.5
        bias = (counts / counts.sum()).log() if r.frequency_bias else torch.zeros(words)
        return WordSoftmax(project, table, bias)

    def assemble(
        self,
        encoder: nn.Module,
        decoder: Decoder,
        project_first: bool = False,
        switch: type[Switch] | None = None,
    ) -> Summarizer:
        """The whole model: these parts, the source's table, and a softmax over the decoder."""
        r, words = self.recipe, self.vocabulary
        return Summarizer(
            self.source,
            ScaledKeys(encoder, r.key_scale) if r.key_scale else encoder,
            decoder,
            self.softmax(decoder.width, project_first),
            Shortlist(len(words), words.target_size, r.shortlist, r.neighbours),
            switch=switch(decoder.width) if switch else None,
            dropout=r.dropout,
            feedback=r.feedback,
            label_smoothing=r.label_smoothing,
        )
