"""The settings that the papers share. Their values are in each paper's own TOML file."""

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from sumbook.search.settings import SearchSettings
from sumbook.text.reading import TextSettings
from sumbook.training.settings import Share, TrainingSettings


class Recipe(TrainingSettings):
    """Everything that decides a run, but for its corpus and seed."""

    train_rows: PositiveInt | None = None
    """Train on only the first rows of the training split."""
    valid_rows: PositiveInt | None = 2000
    """Validate on only the first rows of the validation split."""
    shuffle_valid: bool = Field(False, exclude_if=lambda value: not value)
    """Draw a summarizer's `valid_rows` at random instead. Every run gets the same draw."""
    test_rows: PositiveInt | None = None
    """Test on only the first rows. For smoke runs alone: a result keeps every test row."""
    start_from: str | None = Field(None, min_length=1, exclude_if=lambda value: value is None)
    """A warm start: a run's folder, or a chapter's name for its committed model. The run takes that
    model's vocabulary, and each of its tensors that fits by name and shape."""


class ClassifierRecipe(Recipe):
    min_count: PositiveInt = 5
    """Words seen less often than this are unknown."""


class SummarizerRecipe(Recipe, TextSettings, SearchSettings):
    embedding: PositiveInt = 128
    """D, the size of a word's vector."""
    embedding_scale: PositiveFloat = 0.1
    """The standard deviation of the vectors at the start."""
    key_scale: PositiveFloat | None = Field(None, exclude_if=lambda value: value is None)
    """Multiply the attention's keys by this. Below 1, attention starts soft and sharpens slowly."""
    sort_by_summary: bool = Field(False, exclude_if=lambda value: not value)
    """Sort sources of one length by their summaries' lengths. Most articles are cut to one length,
    and otherwise nearly half of a batch's summaries would be padding."""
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
    bleu_rows: NonNegativeInt = 0
    """Add BLEU on this many validation rows to each point of the training curve."""
    judged_rows: PositiveInt | None = Field(None, exclude_if=lambda value: value is None)
    """Measure faithfulness on the test split, this many of its rows by an entailment model."""


# What a record means when it lacks a shared setting, because it is older than the setting. A
# paper's own settings cannot be read without PyTorch, so a new one needs `exclude_if` instead.
DEFAULTS = {
    name: value
    for recipe in (ClassifierRecipe, SummarizerRecipe)
    for name, value in recipe.model_construct().model_dump(mode="json").items()
}
