"""No paper: the best model that we could make from the library's parts in the `cpu` budget."""

from pydantic import NonNegativeFloat, PositiveInt

from sumbook.nn.attention import AdditiveScore
from sumbook.nn.attentive_decoders import GRUDecoder
from sumbook.nn.embeddings import FeatureEmbedding
from sumbook.nn.parallel import ArticleEncoder, ParallelDecoder
from sumbook.nn.pointer import Mixture
from sumbook.nn.recurrent_encoders import BiGRUEncoder
from sumbook.nn.selector import Selector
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
    parallel: bool = False
    """Build the model for whole articles, whose attention runs once for all steps."""
    layers: PositiveInt = 1
    """The depth of that model's encoder."""
    selection: NonNegativeFloat = 0.0
    """The weight of that model's loss for content selection. At 0 it has no selector."""


def build(recipe: Recipe, vocabulary: Vocabulary) -> Summarizer:
    tables = Tables(recipe, vocabulary)
    D, H, A = recipe.embedding, recipe.hidden, recipe.attention

    if recipe.parallel:
        model = tables.assemble(
            ArticleEncoder(D, H, A, recipe.layers, recipe.dropout),
            ParallelDecoder(tables.target(), D, H, A),
            project_first=True,
            switch=Mixture,
        )
        model.selector = Selector(D, H // 4, recipe.selection) if recipe.selection else None
        return model

    features = FeatureEmbedding(FEATURE_CLASSES, FEATURE_SIZES) if recipe.features else None
    encoder = BiGRUEncoder(D, H, A, features)
    decoder = GRUDecoder(tables.target(), D, H, AdditiveScore(H + D, A), damp_repeats=False)
    return tables.assemble(encoder, decoder, project_first=True, switch=Mixture)


PAPER = get_paper("free2026")
