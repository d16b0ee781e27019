"""Denil, Demiraj and de Freitas (2014): a review classifier whose gradients pick sentences."""

from pydantic import PositiveFloat, PositiveInt

from sumbook.nn.convnet import ConvLevel, ConvNet
from sumbook.nn.embeddings import WordEmbedding
from sumbook.papers import paper
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.settings import Share


class Recipe(paper.Recipe):
    """The sizes are those of Section 5.2."""

    min_count: PositiveInt = 5
    """Words seen less often than this are unknown."""
    embedding: PositiveInt = 10
    """D, the size of a word's vector."""
    sentence_maps: PositiveInt = 6
    """Feature maps at the sentence level."""
    sentence_width: PositiveInt = 5
    """Words that one filter spans."""
    sentence_k: PositiveInt = 4
    """Values that pooling keeps of each map of a sentence."""
    document_maps: PositiveInt = 15
    """Feature maps at the document level."""
    document_width: PositiveInt = 5
    """Sentences that one filter spans."""
    document_k: PositiveInt = 2
    """Values that pooling keeps of each map of a review."""
    embedding_scale: PositiveFloat = 0.1
    """The standard deviation of the embeddings at the start."""
    dropout: Share = 0.0
    """On the word embeddings."""
    word2vec_size: PositiveInt = 300
    """The size of the baseline's word vectors."""
    word2vec_epochs: PositiveInt = 5
    """Passes that train the baseline's word vectors."""


def build(recipe: Recipe, vocabulary: Vocabulary) -> ConvNet:
    r = recipe
    embedding = WordEmbedding(len(vocabulary), r.embedding, r.dropout, r.embedding_scale)
    sentence = ConvLevel(r.embedding, r.sentence_maps, r.sentence_width, r.sentence_k)
    document = ConvLevel(sentence.size, r.document_maps, r.document_width, r.document_k)
    return ConvNet(embedding, sentence, document)


# The paper says nothing of training. These settings had the lowest validation loss of those tried.
# They take minutes on a CPU, so every scale but smoke is the full replication.
FULL = {
    "epochs": 5,
    "batch_size": 50,
    "bucket_batches": 1,  # a batch holds no padding, so its reviews need not be of like length
    "learning_rate": 0.003,
    "schedule": "linear",
    "weight_decay": 0.8,
    "dropout": 0.3,
}
SMOKE = FULL | {
    "train_rows": 200,
    "valid_rows": 20,
    "test_rows": 20,
    "min_count": 2,
    "epochs": 10,
    "batch_size": 20,
    "learning_rate": 0.02,
    "word2vec_size": 10,
}

PAPER = paper.Paper(
    name="denil2014",
    task="labels",
    recipe=Recipe,
    build=build,
    variants={"convnet": {}},
    headline="convnet",
    scales={"smoke": SMOKE, "cpu": FULL, "gpu": FULL, "paper": FULL},
    corpora={"cpu": "imdb", "gpu": "imdb", "paper": "imdb"},
)
