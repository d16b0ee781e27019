"""How much of a source and its summary a summarizer reads, and as which tokens."""

from typing import Annotated, NamedTuple

from pydantic import Field, NonNegativeInt, PositiveInt

from sumbook.settings import Settings
from sumbook.text.tokenize import STOPS, UNKNOWN, Style, sentences, tokenize
from sumbook.text.vocabulary import END, SPECIALS


class TextSettings(Settings):
    preprocessing: Style = "rush"
    """`rush` masks digits and escapes brackets as Gigaword does; `plain` keeps them."""
    paragraphs: PositiveInt | None = None
    """Read only this many lines of each source."""
    sentences: PositiveInt | None = None
    """Read only this many sentences of each source."""
    max_source_words: PositiveInt = 100
    """Read only this many tokens of each source."""
    max_target_words: PositiveInt = 50
    """Train on only this many tokens of each summary."""
    mark_source_end: bool = False
    """End each source with the end symbol."""
    vocabulary: Annotated[int, Field(gt=len(SPECIALS))] | None = None
    """Keep this many of the most frequent words."""
    target_vocabulary: Annotated[int, Field(gt=len(SPECIALS))] | None = None
    """Let the decoder generate only this many of them."""
    min_count: NonNegativeInt = 1
    """Words seen less often than this are unknown."""
    features: bool = False
    """Give the encoder each word's part of speech, entity tag, TF bin and IDF bin."""


class Tokens(NamedTuple):
    """A source as the model reads it."""

    words: list[str]
    sentence: list[int]  # the sentence that holds each word
    cut: bool  # whether text was left out


def read_source(text: str, settings: TextSettings, any_script: bool = True) -> Tokens:
    words: list[str] = []
    sentence: list[int] = []
    paragraphs = [line for line in text.split("\n") if line.strip()]
    split = [sentences(paragraph, settings.preprocessing, any_script) for paragraph in paragraphs]
    kept = [s for paragraph in split[: settings.paragraphs] for s in paragraph]
    for number, tokens in enumerate(kept[: settings.sentences]):
        words += tokens
        sentence += [number] * len(tokens)
    del words[settings.max_source_words :], sentence[settings.max_source_words :]
    cut = len(words) < sum(len(s) for paragraph in split for s in paragraph)
    if not words:  # an empty corpus row still gets a summary and a score
        words, sentence = [UNKNOWN], [0]
    if settings.mark_source_end:
        words, sentence = [*words, SPECIALS[END]], [*sentence, sentence[-1]]
    return Tokens(words, sentence, cut)


def read_target(text: str, settings: TextSettings, any_script: bool = True) -> list[str]:
    """Each line but the last is closed with a stop, so that the model learns to mark sentences."""
    style = settings.preprocessing
    *lines, last = [tokenize(line, style, any_script) for line in text.strip().split("\n")]
    closed = [line if line[-1] in STOPS else [*line, "."] for line in lines if line]
    return [word for line in [*closed, last] for word in line][: settings.max_target_words]
