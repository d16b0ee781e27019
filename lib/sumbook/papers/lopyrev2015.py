"""Lopyrev (2015): stacked LSTMs, with attention that uses all of the top layer or a slice of it."""

from typing import Literal, Self

from pydantic import PositiveFloat, PositiveInt, model_validator
from torch import nn

from sumbook.nn.recurrent_encoders import StackedLSTMEncoder
from sumbook.nn.stacked_decoder import StackedLSTMDecoder
from sumbook.nn.summarizer import Summarizer
from sumbook.papers import get_paper
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.papers.word_tables import Tables
from sumbook.text.vocabulary import Vocabulary


class Recipe(SummarizerRecipe):
    attention: Literal["simple", "complex", "none"] = "simple"
    """Whether separate units, the same units or none choose the attention weights."""
    hidden: PositiveInt = 600
    """Units in each LSTM layer."""
    layers: PositiveInt = 4
    """LSTM layers, in the encoder and in the decoder."""
    attention_units: PositiveInt = 50
    """Units of the top layer that simple attention sets aside for the weights."""
    uniform_init: PositiveFloat | None = None
    """Draw every weight from [-this, this]."""

    @model_validator(mode="after")
    def _units_are_left(self) -> Self:
        if self.attention == "simple" and self.attention_units >= self.hidden:
            raise ValueError(f"attention_units must be less than hidden ({self.hidden}).")
        return self


def build(recipe: Recipe, vocabulary: Vocabulary) -> Summarizer:
    tables = Tables(recipe, vocabulary)
    k, every = recipe.attention_units, slice(None)
    keys, values = {
        "simple": (slice(k), slice(k, None)),  # a cut, with no learned projection
        "complex": (every, every),
        "none": (None, every),
    }[recipe.attention]

    sizes = recipe.embedding, recipe.hidden, recipe.layers, recipe.dropout
    encoder = StackedLSTMEncoder(*sizes)
    decoder = StackedLSTMDecoder(tables.target(), *sizes, keys, values)
    model = tables.assemble(encoder, decoder)
    if recipe.uniform_init:
        for parameter in model.parameters():
            if parameter is not model.output.bias:  # which starts at the log frequencies
                nn.init.uniform_(parameter, -recipe.uniform_init, recipe.uniform_init)
    return model


PAPER = get_paper("lopyrev2015")
