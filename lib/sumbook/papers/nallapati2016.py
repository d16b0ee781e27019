"""Nallapati et al. (2016): an attentive GRU encoder-decoder, and five things to add to it."""

from pydantic import PositiveInt
from torch import nn

from sumbook.corpora.kinds import corpus_kind
from sumbook.nn.attention import AdditiveScore, HierarchicalScore
from sumbook.nn.attentive_decoders import GRUDecoder
from sumbook.nn.embeddings import CopyAwareEmbedding, FeatureEmbedding
from sumbook.nn.pointer import Switch
from sumbook.nn.recurrent_encoders import BiGRUEncoder, HierarchicalEncoder
from sumbook.nn.summarizer import Summarizer
from sumbook.papers import summarizers
from sumbook.papers.paper import Changes, Paper
from sumbook.papers.summarizers import CORPORA, CPU, GPU, SMOKE, SummarizerRecipe, Tables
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
    if recipe.copy_start:  # a departure, for little data
        words.gru.start_transparent(D)
    encoder = HierarchicalEncoder(words, H, A) if recipe.hierarchical else words
    score = (HierarchicalScore if recipe.hierarchical else AdditiveScore)(H + D, A)

    target = tables.target()
    embedding: nn.Module = target
    if recipe.pointer and not recipe.shared_embeddings:
        embedding = CopyAwareEmbedding(target, tables.source)

    decoder = GRUDecoder(embedding, D, H, score, damp_repeats=recipe.temporal)
    return tables.join(encoder, decoder, narrow=True, switch=Switch if recipe.pointer else None)


def for_corpus(corpus: str, scale: str, usual: Changes) -> Changes:
    changes = dict(summarizers.for_corpus(corpus, scale, usual))
    if corpus_kind(corpus).genre == "documents" and scale == "paper":
        changes |= {"vocabulary": 150_000, "target_vocabulary": 60_000, "epochs": 35}
        changes |= {"embedding": 100, "hidden": 200, "attention": 200}
    return changes


SHARED = {
    "shortlist": 2000,
    "frequent_words": 2000,
    "calibrate_shortlist": False,
    "beam": 5,
    "max_length": 30,
    "duc_length": 30,
}
SMALL = SHARED | {"swaps": 0.2, "frequent_words": 500, "min_length": 7, "length_penalty": 1.3}
# Where the search chose it. The other corpora have shorter runs, in which a higher rate would be a
# head start, so there every variant has the same rate.
FASTER = {"learning_rate": 0.006}

PAPER = Paper(
    name="nallapati2016",
    recipe=Recipe,
    build=build,
    variants={
        "words": {"shortlist": None, "frequent_words": None},
        "words-lvt2k": {},
        "words-lvt2k-exp": {"neighbours": True},
        "feats-lvt2k": {"features": True},
        "words-lvt2k-ptr": {"pointer": True},
        "feats-lvt2k-ptr": {"features": True, "pointer": True},
        "words-lvt2k-hieratt": {"hierarchical": True},
        "words-lvt2k-temp-att": {"temporal": True},
    },
    headline="words-lvt2k-ptr",
    scales={
        "smoke": SMOKE | {"hidden": 16, "attention": 16},
        "cpu": CPU
        | SMALL
        | {
            "embedding": 160,
            "embedding_scale": 0.22,
            "hidden": 160,
            "attention": 64,
            "examples": 420_000,
        },
        "gpu": GPU | SMALL | {"hidden": 400, "attention": 200},
        "paper": SHARED
        | {
            "embedding": 200,
            "word2vec_epochs": 5,
            "vocabulary": 119_505,
            "target_vocabulary": 68_885,
            "optimizer": "adadelta",
            # The paper says 0.001. PyTorch multiplies Adadelta's step by the rate, and at 0.001
            # the model hardly moves; 1 is Adadelta as it was first defined.
            "learning_rate": 1.0,
            "loss_per": "example",
            "clip": 10.0,
            "batch_size": 50,
            "bucket_batches": 10,
            "epochs": 15,
            "patience": 2,
        },
    },
    exceptions={
        ("cpu", "words-lvt2k-ptr", CORPORA["cpu"]): FASTER,
        ("cpu", "words-lvt2k-temp-att", CORPORA["cpu"]): FASTER,
    },
    corpora=CORPORA,
    for_corpus=for_corpus,
)
