"""How to decode."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, model_validator

from sumbook.settings import Settings

Length = Annotated[int, Field(ge=1, le=1000)]


class SearchSettings(Settings):
    beam: Annotated[int, Field(ge=1, le=1000)] = 5
    """Hypotheses kept at each step; 1 is greedy search."""
    min_length: NonNegativeInt = 0
    """The fewest words. Equal to `max_length`, it fixes the length."""
    max_length: Length = 30
    """The most words."""
    score_end: bool = False
    """A summary that reaches `max_length` must pay for the end symbol, as a shorter one does.
    Otherwise it is cut there, whether or not it could end."""
    length_penalty: NonNegativeFloat = 0.0
    """Finished summaries are ranked by log-probability over length to this power."""
    recombine: NonNegativeInt = 0
    """Of hypotheses that share this many last words, keep only the best; 0 keeps all."""
    no_repeat: NonNegativeInt = 0
    """No n-gram of this length may occur twice; 1 forbids any repeated word, 0 nothing."""
    no_unknown: bool = False
    """Never write the unknown word."""
    source_only: bool = False
    """Write only words of the source."""
    frequent_words: Annotated[int, Field(ge=3)] | None = None
    """Choose among the source's words and this many frequent ones, not the whole vocabulary."""
    extractive_weights: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    """Rewards for a unigram, bigram or trigram of the source, and for reversing source order."""
    selection_weights: tuple[NonNegativeFloat, NonNegativeFloat] = (0.0, 0.0)
    """For a model with a content selector: the rewards for a new unigram and a new bigram of the
    source, each times its chance of being in the summary."""
    consensus: Annotated[int, Field(ge=0, le=1000)] = 0
    """Of this many best summaries, write the one that shares most words with the others; 0 writes
    the most probable. It is meant for `length_penalty=1`."""
    duc_length: Length = 14
    """The fixed length under the DUC protocol, which scores the recall of the first 75 bytes."""
    temperature: Annotated[float, Field(ge=0, le=100)] = 0.0
    """Above 0, draw each word at random in place of the beam search, with its log-probability
    divided by this. 1 is the model's own distribution, and less is closer to greedy search."""
    top_p: Annotated[float, Field(ge=0, le=1)] = 0.0
    """Above 0, draw from only the likeliest words, whose probabilities add up to this. The
    temperature is then 1, unless it is set."""
    sampling_seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    """With the text, it decides those draws."""

    @property
    def samples(self) -> bool:
        """A reader's recipe may have a setting of its own by one of these names."""
        ours = self.declared_in("temperature") == self.declared_in("top_p") == __name__
        return ours and bool(self.temperature or self.top_p)

    @model_validator(mode="after")
    def _lengths_agree(self) -> Self:
        if self.min_length > self.max_length:
            raise ValueError(
                f"min_length ({self.min_length}) is more than max_length ({self.max_length})."
            )
        return self
