"""No paper: the best model that we could make from the library's parts in the `cpu` budget."""

from pydantic import PositiveInt

from sumbook.nn.attention import AdditiveScore
from sumbook.nn.attentive_decoders import GRUDecoder
from sumbook.nn.embeddings import FeatureEmbedding
from sumbook.nn.pointer import Mixture
from sumbook.nn.recurrent_encoders import BiGRUEncoder
from sumbook.nn.summarizer import Summarizer
from sumbook.papers import get_paper
from sumbook.papers.nallapati2016 import FEATURE_SIZES
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.papers.word_tables import Tables
from sumbook.text.features import FEATURE_CLASSES
from sumbook.text.vocabulary import Vocabulary


class Recipe(SummarizerRecipe):
    hidden: PositiveInt = 160
    """H, the state size of the decoder and of each direction of the encoder."""
    attention: PositiveInt = 64
    """A, the size of the layer that scores attention."""


def build(recipe: Recipe, vocabulary: Vocabulary) -> Summarizer:
    tables = Tables(recipe, vocabulary)
    D, H, A = recipe.embedding, recipe.hidden, recipe.attention

    features = FeatureEmbedding(FEATURE_CLASSES, FEATURE_SIZES) if recipe.features else None
    encoder = BiGRUEncoder(D, H, A, features)
    decoder = GRUDecoder(tables.target(), D, H, AdditiveScore(H + D, A), damp_repeats=False)
    return tables.assemble(encoder, decoder, project_first=True, switch=Mixture)


PAPER = get_paper("free2026")
