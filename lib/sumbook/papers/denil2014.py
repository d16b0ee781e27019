"""Denil, Demiraj and de Freitas (2014): a review classifier whose gradients pick sentences."""

from pydantic import PositiveFloat, PositiveInt

from sumbook.nn.convnet import ConvLevel, ConvNet
from sumbook.nn.embeddings import WordEmbedding
from sumbook.papers import get_paper, recipes
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.settings import Share


class Recipe(recipes.ClassifierRecipe):
    """The sizes are those of Section 5.2."""

    embedding: PositiveInt = 10
    """D, the size of a word's vector."""
    sentence_maps: PositiveInt = 6
    """Feature maps at the sentence level."""
    sentence_width: PositiveInt = 5
    """Words that one filter spans."""
    sentence_k: PositiveInt = 4
    """Values that pooling keeps of each map of a sentence."""
    document_maps: PositiveInt = 15
    """Feature maps at the document level."""
    document_width: PositiveInt = 5
    """Sentences that one filter spans."""
    document_k: PositiveInt = 2
    """Values that pooling keeps of each map of a review."""
    embedding_scale: PositiveFloat = 0.1
    """The standard deviation of the embeddings at the start."""
    dropout: Share = 0.0
    """On the word embeddings."""
    word2vec_size: PositiveInt = 300
    """The size of the baseline's word vectors."""
    word2vec_epochs: PositiveInt = 5
    """Passes that train the baseline's word vectors."""


def build(recipe: Recipe, vocabulary: Vocabulary) -> ConvNet:
    r = recipe
    embedding = WordEmbedding(len(vocabulary), r.embedding, r.dropout, r.embedding_scale)
    sentence = ConvLevel(r.embedding, r.sentence_maps, r.sentence_width, r.sentence_k)
    document = ConvLevel(sentence.size, r.document_maps, r.document_width, r.document_k)
    return ConvNet(embedding, sentence, document)


PAPER = get_paper("denil2014")
