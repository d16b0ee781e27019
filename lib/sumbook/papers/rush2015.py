"""Rush, Chopra and Weston (2015): a feed-forward language model, conditioned by an encoder."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt
from torch import nn

from sumbook.nn.encoders import (
    BagOfWords,
    ConvolutionalEncoder,
    NoEncoder,
    SmoothedEncoder,
    WideConvolutionalEncoder,
)
from sumbook.nn.summarizer import Summarizer
from sumbook.nn.window_decoder import WindowDecoder
from sumbook.papers import get_paper
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.papers.word_tables import Tables
from sumbook.text.vocabulary import Vocabulary


class Recipe(SummarizerRecipe):
    encoder: Literal["none", "bow", "conv", "wide-conv", "attention"] = "attention"
    """How the source is read."""
    hidden: PositiveInt = 400
    """H, the size of the hidden layer and, with separate tables, of the source's vectors."""
    window: PositiveInt = 5
    """C, the number of summary words that the decoder sees. Keep `recombine` equal to it."""
    conv_layers: PositiveInt = 3
    """L, the depth of the convolutional encoder."""
    filters: PositiveInt = 1000
    """The width of `wide-conv`, which is the convolution of the authors' code."""
    filter_scale: PositiveFloat | None = None
    """Multiply either's convolutions by this. Below 1, each step of training changes them less."""
    half_width: PositiveInt = 2
    """Q: convolution and smoothing both span 2Q+1 words."""
    tune_extractive: bool = False
    """After training, fit `extractive_weights` for the mean of ROUGE-1, -2 and -L."""


def build(recipe: Recipe, vocabulary: Vocabulary) -> Summarizer:
    width = recipe.filters if recipe.encoder == "wide-conv" else recipe.hidden
    tables = Tables(recipe, vocabulary, source_size=width)  # holds F
    context = tables.source.embedding_dim  # the size of enc(x, y_c)
    E, G = tables.target(), None

    encoder: nn.Module
    match recipe.encoder:
        case "none":
            encoder, context = NoEncoder(), 0
        case "bow":
            encoder = BagOfWords()
        case "conv":
            L, Q = recipe.conv_layers, recipe.half_width
            encoder = ConvolutionalEncoder(context, L, Q, recipe.filter_scale or 1)
        case "wide-conv":
            size, context, Q = context, recipe.hidden, recipe.half_width
            encoder = WideConvolutionalEncoder(size, width, context, Q, recipe.filter_scale or 1)
        case "attention":
            encoder, G = SmoothedEncoder(recipe.half_width), tables.target()

    decoder = WindowDecoder(E, recipe.window, recipe.hidden, context, G)
    return tables.assemble(encoder, decoder)  # adds softmax(V h + W enc + b)


PAPER = get_paper("rush2015")
