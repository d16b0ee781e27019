"""The settings of a run, which are no part of any model, and how a recipe is stored.

Every recipe inherits these, so they are set and read like a model's own.
"""

from typing import Any

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveInt,
    SerializerFunctionWrapHandler,
    model_serializer,
)

from sumbook.settings import Settings

# The settings that are newer than some stored recipes, by the module that declares them. A recipe
# is stored without those that are at their defaults, so that it is still the one that older records
# hold. Every new setting belongs here.
LATER = {
    "sumbook.run_settings": ["shuffle_valid", "start_from", "judged_rows", "sort_by_summary"],
    "sumbook.search.settings": ["selection_weights", "temperature", "top_p", "sampling_seed"],
    "sumbook.papers.recipes": ["key_scale", "label_smoothing"],
    "sumbook.papers.rush2015": ["filter_scale", "filters"],
    "sumbook.papers.free2026": [
        "parallel",
        "layers",
        "selection",
        "transformer",
        "heads",
        "feed_forward",
    ],
}


class RunSettings(Settings):
    train_rows: PositiveInt | None = None
    """Train on only the first rows of the training split."""
    valid_rows: PositiveInt | None = 2000
    """Validate on only the first rows of the validation split."""
    shuffle_valid: bool = False
    """Draw a summarizer's `valid_rows` at random instead. Every run gets the same draw."""
    test_rows: PositiveInt | None = None
    """Test on only the first rows. For smoke runs alone: a result keeps every test row."""
    start_from: str | None = Field(None, min_length=1)
    """A warm start: a run's folder, or a committed model's name, such as a chapter's. The run takes
    that model's vocabulary, and each of its tensors that fits by name and shape."""

    @model_serializer(mode="wrap")
    def _as_stored(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        values, fields = dump(self), type(self).model_fields
        for module, names in LATER.items():
            for name in names:
                if self.declared_in(name) == module and getattr(self, name) == fields[name].default:
                    values.pop(name, None)
        return values


class SummarizerRunSettings(Settings):
    bleu_rows: NonNegativeInt = 0
    """Add BLEU on this many validation rows to each point of the training curve."""
    judged_rows: PositiveInt | None = None
    """Measure faithfulness on the test split, this many of its rows by an entailment model."""
    sort_by_summary: bool = False
    """Sort sources of one length by their summaries' lengths. Most articles are cut to one length,
    and otherwise nearly half of a batch's summaries would be padding."""
