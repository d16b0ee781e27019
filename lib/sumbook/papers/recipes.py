"""The settings that the papers share. Their values are in each paper's own TOML file."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from sumbook.run_settings import RunSettings, SummarizerRunSettings
from sumbook.search.settings import SearchSettings
from sumbook.settings import Settings
from sumbook.text.reading import TextSettings
from sumbook.training.settings import Share, TrainingSettings


class Recipe(RunSettings, TrainingSettings):
    """Everything that decides a run, but for its corpus and seed."""


class ClassifierRecipe(Recipe):
    min_count: PositiveInt = 5
    """Words seen less often than this are unknown."""


class ModelSettings(Settings):
    """Those of every summarizer. A paper's own `Recipe` adds the rest of its model's."""

    embedding: PositiveInt = 128
    """D, the size of a word's vector."""
    embedding_scale: PositiveFloat = 0.1
    """The standard deviation of the vectors at the start."""
    key_scale: PositiveFloat | None = None
    """Multiply the attention's keys by this. Below 1, attention starts soft and sharpens slowly."""
    word2vec_epochs: NonNegativeInt = 0
    """Start the vectors from word2vec, trained for this many passes over the training split."""
    shared_embeddings: bool = False
    """Use one table for the source, the summary and the output layer."""
    frequency_bias: bool = False
    """Start each word's output bias at its log frequency."""
    copy_start: NonNegativeFloat = 0.0
    """With a shared table, start the model off as a copier of what it attends to: the map from
    context to output gets this multiple of the identity, and recurrent encoders start by passing
    each word's embedding through."""
    shortlist: PositiveInt | None = None
    """The large-vocabulary trick: train with a softmax over this many words a batch."""
    calibrate_shortlist: bool = False
    """Correct for the words that a shortlist leaves out, so that perplexity stays meaningful."""
    neighbours: bool = False
    """Add each source word's nearest neighbour, by word2vec, to the shortlist."""
    dropout: Share = 0.0
    """On the embeddings and on the output layer's input."""
    swaps: Share = 0.0
    """How often, in training, a source word is swapped for another in both source and summary."""
    feedback: Share = 0.0
    """Scheduled sampling: how often, in training, the decoder reads its own word, not the gold."""
    label_smoothing: Share = 0.0
    """The share of each word's loss that goes evenly to all the words of the softmax. It changes
    only the gradient, so reported losses stay comparable."""


class SummarizerRecipe(SummarizerRunSettings, ModelSettings, Recipe, TextSettings, SearchSettings):
    """All of a summarizer's run. Stored commands list settings in the order that this gives."""


# What a record means when it lacks a shared setting, because it is older than the setting.
DEFAULTS = {
    name: value
    for recipe in (ClassifierRecipe, SummarizerRecipe)
    for name, value in recipe.model_construct().model_dump(mode="json").items()
}
