"""No paper: the best model that we could make from the library's parts in the `cpu` budget."""

from pydantic import PositiveInt

from sumbook.nn.attention import AdditiveScore
from sumbook.nn.attentive_decoders import GRUDecoder
from sumbook.nn.embeddings import FeatureEmbedding
from sumbook.nn.pointer import Mixture
from sumbook.nn.recurrent_encoders import BiGRUEncoder
from sumbook.nn.summarizer import Summarizer
from sumbook.papers.nallapati2016 import FEATURE_SIZES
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
    if recipe.copy_start:
        encoder.gru.start_transparent(D)
    decoder = GRUDecoder(tables.target(), D, H, AdditiveScore(H + D, A), damp_repeats=False)
    return tables.join(encoder, decoder, narrow=True, switch=Mixture)


# Chosen on the validation split of gigaword-35k, with runs of 105,000 examples.
SMALL = {
    "features": True,
    "copy_start": 1.0,
    "swaps": 0.2,
    "frequent_words": 2000,
    "beam": 16,
    "consensus": 32,
    "min_length": 7,
    "max_length": 16,
    "length_penalty": 1.2,
}

PAPER = Paper(
    name="free2026",
    recipe=Recipe,
    build=build,
    variants={"mixture": {}},
    headline="mixture",
    baselines=("lead-8", "lead-12"),
    scales={
        "smoke": SMOKE | {"hidden": 16, "attention": 16},
        "cpu": CPU | SMALL | {"hidden": 128, "dropout": 0.2, "examples": 280_000},
        "gpu": GPU | SMALL | {"hidden": 400, "attention": 200},
        # There is no paper to follow, so this is the `gpu` recipe, for ten passes over the corpus.
        "paper": GPU | SMALL | {"hidden": 400, "attention": 200, "examples": None, "epochs": 10},
    },
    pretrained={
        "t5-small": {
            "examples": 2400,  # about 14 minutes of one slow core
            "batch_size": 16,
            "validate_every": 800,
            "learning_rate": 0.0005,
            "schedule": "linear",
            "clip": 1.0,
            "valid_rows": 200,
            "beam": 1,
            "max_length": 32,
        }
    },
    corpora=CORPORA,
    for_corpus=for_corpus,
)
