"""Lopyrev (2015): stacked LSTMs, with attention that uses all of the top layer or a slice of it."""

from typing import Literal, Self

from pydantic import PositiveFloat, PositiveInt, model_validator
from torch import nn

from sumbook.nn.recurrent_encoders import StackedLSTMEncoder
from sumbook.nn.stacked_decoder import StackedLSTMDecoder
from sumbook.nn.summarizer import Summarizer
from sumbook.papers import summarizers
from sumbook.papers.paper import Changes, Paper
from sumbook.papers.summarizers import CORPORA, CPU, GPU, SMOKE, SummarizerRecipe, Tables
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
    model = tables.join(encoder, StackedLSTMDecoder(tables.target(), *sizes, keys, values))
    if recipe.copy_start:  # a departure, for little data
        encoder.start_transparent()
    if recipe.uniform_init:
        for parameter in model.parameters():
            if parameter is not model.output.bias:  # which starts at the log frequencies
                nn.init.uniform_(parameter, -recipe.uniform_init, recipe.uniform_init)
    return model


def for_corpus(corpus: str, scale: str, usual: Changes) -> Changes:
    """The paper reads an article's first paragraph."""
    changes = dict(summarizers.for_corpus(corpus, scale, usual))
    return changes | {"sentences": None, "paragraphs": 1} if "sentences" in changes else changes


SHARED = {"mark_source_end": True, "feedback": 0.1, "frequency_bias": True, "beam": 2}
SMALL = SHARED | {"copy_start": 2.0, "bleu_rows": 384, "min_length": 9, "max_length": 25}

PAPER = Paper(
    name="lopyrev2015",
    recipe=Recipe,
    build=build,
    variants={
        "simple": {"attention": "simple"},
        "complex": {"attention": "complex"},
        "no-attention": {"attention": "none", "copy_start": 0},
    },
    headline="simple",
    scales={
        "smoke": SMOKE
        | SHARED
        | {"hidden": 16, "layers": 2, "attention_units": 4, "bleu_rows": 30},
        "cpu": CPU
        | SMALL
        | {
            "hidden": 160,
            "layers": 2,
            "attention_units": 32,
            "learning_rate": 0.008,
            "examples": 280_000,
        },
        "gpu": GPU | SMALL | {"hidden": 600, "layers": 2},
        "paper": SHARED
        | {
            "embedding": 600,
            "vocabulary": 40_000,
            "max_source_words": 50,
            "max_target_words": 25,
            "max_length": 25,
            "uniform_init": 0.1,
            "optimizer": "rmsprop",
            # The paper says 0.01. With momentum 0.9, PyTorch's RMSprop then moves each weight by
            # about 0.1 a step, the whole range of its initial values, and the loss explodes.
            "learning_rate": 0.0001,
            "momentum": 0.9,
            "schedule": "halving",
            "halve_after": 5,
            "batch_size": 384,
            "epochs": 9,
            "bleu_rows": 384,
        },
    },
    corpora=CORPORA,
    for_corpus=for_corpus,
)
