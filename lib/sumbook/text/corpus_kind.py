"""What a corpus's texts are like, as far as a recipe must know."""

from typing import Literal

from pydantic import Field, PositiveInt

from sumbook.settings import Settings
from sumbook.text.tokenize import Style

Task = Literal["summaries", "labels"]
Genre = Literal["headlines", "documents"]
LARGE = 200_000  # training rows, from which a model needs no changes for little data


class Lengths(Settings):
    """In the model's tokens."""

    text: PositiveInt
    """How much of a text is worth reading."""
    shortest: PositiveInt
    usual: PositiveInt
    longest: PositiveInt
    """The summaries that a model should write. One that has a fixed length takes `usual`."""


class CorpusKind(Settings):
    """How a corpus of summaries is read, written and scored."""

    genre: Genre = "headlines"
    """Whether a summary is one short sentence, or more."""
    protocol: str = "headlines"
    """The name of its scoring protocol."""
    preprocessing: Style = "plain"
    sentences: PositiveInt | None = None
    """Read only this many sentences of each text."""
    repeats: bool = False
    """Whether it is common for a summary to use a token twice."""
    lengths: Lengths | None = None
    known_as: str | None = Field(default=None, exclude=True)
    """The book's corpus that this one is, or is an unverified copy of."""
    small: bool = Field(default=False, exclude=True)
    """Whether it has fewer than `LARGE` training rows."""
