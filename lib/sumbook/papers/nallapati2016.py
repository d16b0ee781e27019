"""Nallapati et al. (2016): an attentive GRU encoder-decoder, and five things to add to it."""

from pydantic import PositiveInt
from torch import nn

from sumbook.nn.attention import AdditiveScore, HierarchicalScore
from sumbook.nn.attentive_decoders import GRUDecoder
from sumbook.nn.embeddings import CopyAwareEmbedding, FeatureEmbedding
from sumbook.nn.pointer import Switch
from sumbook.nn.recurrent_encoders import BiGRUEncoder, HierarchicalEncoder
from sumbook.nn.summarizer import Summarizer
from sumbook.papers import get_paper
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.papers.word_tables import Tables
from sumbook.text.features import FEATURE_CLASSES
from sumbook.text.vocabulary import Vocabulary

FEATURE_SIZES = (20, 5, 15, 15)  # part of speech, entity, TF, IDF; the paper gives only the sum


class Recipe(SummarizerRecipe):
    hidden: PositiveInt = 400
    """H, the state size of the decoder and of each direction of the encoder."""
    attention: PositiveInt = 400
    """A, the size of the layer that scores attention."""
    pointer: bool = False
    """Add the switch between generating and pointing."""
    hierarchical: bool = False
    """Attend to sentences as well as words."""
    temporal: bool = False
    """Damp the attention on words that have already had it."""


def build(recipe: Recipe, vocabulary: Vocabulary) -> Summarizer:
    tables = Tables(recipe, vocabulary)
    D, H, A = recipe.embedding, recipe.hidden, recipe.attention

    features = FeatureEmbedding(FEATURE_CLASSES, FEATURE_SIZES) if recipe.features else None
    words = BiGRUEncoder(D, H, A, features)
    encoder = HierarchicalEncoder(words, H, A) if recipe.hierarchical else words
    score = (HierarchicalScore if recipe.hierarchical else AdditiveScore)(H + D, A)

    target = tables.target()
    embedding: nn.Module = target
    if recipe.pointer and not recipe.shared_embeddings:
        embedding = CopyAwareEmbedding(target, tables.source)

    decoder = GRUDecoder(embedding, D, H, score, damp_repeats=recipe.temporal)
    switch = Switch if recipe.pointer else None
    return tables.assemble(encoder, decoder, project_first=True, switch=switch)


PAPER = get_paper("nallapati2016")
