"""Rush, Chopra and Weston (2015): a feed-forward language model, conditioned by an encoder."""

from typing import Literal

from pydantic import PositiveInt
from torch import nn

from sumbook.nn.encoders import BagOfWords, ConvolutionalEncoder, NoEncoder, SmoothedEncoder
from sumbook.nn.summarizer import Summarizer
from sumbook.nn.window_decoder import WindowDecoder
from sumbook.papers.paper import Paper
from sumbook.papers.summarizers import (
    CORPORA,
    CPU,
    GPU,
    SMOKE,
    SummarizerRecipe,
    Tables,
    for_corpus,
)
from sumbook.text.vocabulary import Vocabulary


class Recipe(SummarizerRecipe):
    encoder: Literal["none", "bow", "conv", "attention"] = "attention"
    """How the source is read."""
    hidden: PositiveInt = 400
    """H, the size of the hidden layer and, with separate tables, of the source's vectors."""
    window: PositiveInt = 5
    """C, the number of summary words that the decoder sees. Keep `recombine` equal to it."""
    conv_layers: PositiveInt = 3
    """L, the depth of the convolutional encoder."""
    half_width: PositiveInt = 2
    """Q: convolution and smoothing both span 2Q+1 words."""
    tune_extractive: bool = False
    """After training, fit `extractive_weights` for the mean of ROUGE-1, -2 and -L."""


def build(recipe: Recipe, vocabulary: Vocabulary) -> Summarizer:
    tables = Tables(recipe, vocabulary, source_size=recipe.hidden)  # holds F
    context = tables.source.embedding_dim  # the size of enc(x, y_c)
    E, G = tables.target(), None

    encoder: nn.Module
    match recipe.encoder:
        case "none":
            encoder, context = NoEncoder(), 0
        case "bow":
            encoder = BagOfWords()
        case "conv":
            encoder = ConvolutionalEncoder(context, recipe.conv_layers, recipe.half_width)
        case "attention":
            encoder, G = SmoothedEncoder(recipe.half_width), tables.target()

    decoder = WindowDecoder(E, recipe.window, recipe.hidden, context, G)
    return tables.join(encoder, decoder)  # adds softmax(V h + W enc + b)


# A fixed length, the mean of a headline, and then the end symbol.
SEARCH = {"recombine": 5, "min_length": 8, "max_length": 8, "score_end": True}
SMALL = SEARCH | {"min_length": 10, "max_length": 10, "copy_start": 4.0, "swaps": 0.25}
# Two of the changes for little data teach copying. These encoders cannot copy, and get dropout.
NO_COPYING = {"copy_start": 0.0, "swaps": 0.0, "dropout": 0.3}
FASTER = {"learning_rate": 0.006}  # where the search, run at the cpu scale, chose it

PAPER = Paper(
    name="rush2015",
    recipe=Recipe,
    build=build,
    variants={
        "nnlm": {"encoder": "none", "score_end": False},  # it writes no summaries
        "bow": {"encoder": "bow"},
        "conv": {"encoder": "conv"},
        "abs": {"encoder": "attention"},
        "abs-plus": {"encoder": "attention", "tune_extractive": True},
    },
    headline="abs",
    baselines=("prefix", "ir", "kneser-ney"),
    scales={
        "smoke": SMOKE | SEARCH | {"hidden": 16},
        "cpu": CPU
        | SMALL
        | {"embedding": 192, "embedding_scale": 0.2, "dropout": 0.0, "hidden": 128, "beam": 20},
        "gpu": GPU | SMALL | {"hidden": 400, "beam": 50},
        "paper": SEARCH
        | {
            "embedding": 200,
            "hidden": 400,
            "min_count": 5,
            "target_vocabulary": 69_000,
            "optimizer": "sgd",
            "learning_rate": 0.05,
            "loss_per": "example",
            "schedule": "plateau",
            "batch_size": 64,
            "epochs": 15,
            "embedding_norm": 1.0,
            "beam": 50,
            "no_unknown": True,
            "no_repeat": 1,
        },
    },
    exceptions={
        ("cpu", "nnlm"): NO_COPYING | FASTER,
        ("cpu", "bow"): FASTER,
        ("cpu", "conv"): NO_COPYING,
        ("gpu", "nnlm"): NO_COPYING,
        ("gpu", "conv"): NO_COPYING,
    },
    corpora=CORPORA,
    for_corpus=for_corpus,
)
