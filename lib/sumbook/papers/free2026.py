"""What came after the five papers: the pointer-generator, a model for articles, a Transformer."""

from typing import Self

from pydantic import NonNegativeFloat, PositiveInt, model_validator
from torch import nn

from sumbook.nn.attention import AdditiveScore
from sumbook.nn.attentive_decoders import GRUDecoder
from sumbook.nn.embeddings import FeatureEmbedding, Tags
from sumbook.nn.interface import Decoder
from sumbook.nn.parallel import ArticleEncoder, Cues, ParallelDecoder
from sumbook.nn.pointer import Mixture
from sumbook.nn.recurrent_encoders import BiGRUEncoder
from sumbook.nn.selector import Selector
from sumbook.nn.summarizer import Summarizer
from sumbook.nn.transformer import Sizes, TransformerDecoder, TransformerEncoder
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
    """The depth of that model's encoder, or of a Transformer's encoder and of its decoder."""
    selection: NonNegativeFloat = 0.0
    """The weight of that model's loss for content selection. At 0 it has no selector."""
    transformer: bool = False
    """Put a Transformer of width `embedding` in place of the recurrent encoder and decoder."""
    heads: PositiveInt = 4
    """The heads of each of its attentions."""
    feed_forward: PositiveInt = 128
    """The inner size of its feed-forward layers."""

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.transformer and self.embedding % self.heads:
            raise ValueError(f"embedding ({self.embedding}) must be a multiple of heads.")
        return self


def build(recipe: Recipe, vocabulary: Vocabulary) -> Summarizer:
    tables = Tables(recipe, vocabulary)
    D, H, A = recipe.embedding, recipe.hidden, recipe.attention
    encoder: nn.Module
    decoder: Decoder

    if recipe.transformer:
        sizes = Sizes(D, recipe.feed_forward, recipe.heads, recipe.layers, recipe.dropout)
        tags = [Tags(FEATURE_CLASSES, D)] if recipe.features else []
        encoder = TransformerEncoder(sizes, hints=[Cues(D)] if recipe.parallel else tags)
        decoder = TransformerDecoder(tables.target(), sizes)
    elif recipe.parallel:
        encoder = ArticleEncoder(D, H, A, recipe.layers, recipe.dropout)
        decoder = ParallelDecoder(tables.target(), D, H, A)
    else:
        features = FeatureEmbedding(FEATURE_CLASSES, FEATURE_SIZES) if recipe.features else None
        encoder = BiGRUEncoder(D, H, A, features)
        decoder = GRUDecoder(tables.target(), D, H, AdditiveScore(H + D, A), damp_repeats=False)

    model = tables.assemble(encoder, decoder, project_first=True, switch=Mixture)
    if recipe.parallel and recipe.selection:
        model.selector = Selector(D, H // 4, recipe.selection)
    return model


PAPER = get_paper("free2026")
