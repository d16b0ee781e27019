"""A person's text in, a readable summary out.

The search differs from a test set's in two ways. It may write a number only if the source has it,
and a short source gets a short summary. A summary of several sentences is cut to whole
ones. For headlines, book/_static/try/summarizer.js is this file's twin.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import torch

from sumbook.experiments.runs.writer import Writer
from sumbook.nn.batch import encode
from sumbook.text.reading import Tokens
from sumbook.text.tokenize import CLOSERS, STOPS, Piece
from sumbook.text.vocabulary import END
from sumbook.usertext.controls import without_controls
from sumbook.usertext.detokenize import NUMBER, RAISED, Word, as_text, detokenize, spellings

NO_SUMMARY = "The model knows none or almost none of the text's words, so it writes no summary."


class Article(NamedTuple):
    """What a model reads of a text."""

    tokens: Tokens
    spellings: list[Piece]  # one for each token but the end symbol


class Headline(NamedTuple):
    text: str
    words: list[Word]  # the readable text, in parts
    tokens: list[str]
    score: float  # by which the search ranked it


@dataclass(frozen=True)
class Headlines:
    """With `tokens`, it searches and writes exactly as for a test set."""

    writer: Writer
    changes: dict[str, Any]  # to the recipe's search settings
    tokens: bool = False

    def __post_init__(self) -> None:
        self.writer.decoding(self.changes)  # a bad setting is refused before any text is read

    @cached_property
    def numbers(self) -> torch.Tensor:
        """[V], True for each word that only the source can supply."""
        found = [bool(NUMBER.search(word)) for word in self.writer.vocabulary.words]
        return torch.tensor(found, device=self.writer.network.output.bias.device)

    @cached_property
    def writes_sentences(self) -> bool:
        """Whether the summaries that the model learnt from mostly had more than one sentence."""
        vocabulary = self.writer.vocabulary
        stops = sum(n for word, n in zip(vocabulary.words, vocabulary.counts) if word in STOPS)
        return stops > 1.5 * vocabulary.counts[END]

    def accept(self, text: str) -> Article | None:
        """None if the model knows almost none of the text's words."""
        writer, text = self.writer, without_controls(text)
        text = text if self.tokens else RAISED.sub(" ", text)
        tokens = writer.read(text)
        if not writer.vocabulary.knows(tokens.words):
            return None
        count = len(tokens.words) - writer.recipe.mark_source_end
        return Article(tokens, spellings(text, count, writer.any_script))

    def write(self, articles: Sequence[Article | None], batch_size: int | None = None) -> list[str]:
        """The best summary of each. None has a blank one."""
        return [best[0].text if best else "" for best in self.n_best(articles, 1, batch_size)]

    def n_best(
        self, articles: Sequence[Article | None], n: int, batch_size: int | None = None
    ) -> list[list[Headline]]:
        alike: defaultdict[Any, dict[int, Article]] = defaultdict(dict)  # by their settings
        for row, article in enumerate(articles):
            if article:
                alike[tuple(self._lengths(article).items())][row] = article
        found: list[list[Headline]] = [[] for _ in articles]
        for lengths, rows in alike.items():
            writer = self.writer.decoding(dict(lengths) | self.changes)
            pairs = [writer.pair(article.tokens) for article in rows.values()]
            copy_only = None if self.tokens else self.numbers
            searched = writer.search(pairs, n, batch_size, copy_only=copy_only)
            for (row, article), best in zip(rows.items(), searched):
                for hypothesis in best:
                    tokens = writer.vocabulary.decode(hypothesis.words, article.tokens.words)
                    words = self._readable(tokens, article)
                    as_written = writer.text(hypothesis, article.tokens)
                    text = as_written if self.tokens else as_text(words)
                    found[row].append(Headline(text, words, tokens, hypothesis.score))
        return found

    def _readable(self, tokens: list[str], article: Article) -> list[Word]:
        tokens = whole_sentences(tokens) if self.writes_sentences else tokens
        places, source = self._places(tokens, article), article.spellings
        if self.writer.recipe.preprocessing == "ptb":  # which has # for £, and ' for either quote
            spelt = [None if place is None else source[place].text for place in places]
            tokens = [text if text in ("£", "`") else token for token, text in zip(tokens, spelt)]
        return detokenize(tokens, places, source)

    def _lengths(self, article: Article) -> dict[str, Any]:
        """A recipe's lengths suit its corpus. From a shorter source, a summary need keep only half
        of the tokens and may not have more than all, or the model would invent the rest."""
        recipe, size = self.writer.recipe, len(article.spellings)
        if self.tokens or self.changes.keys() & {"min_length", "max_length"}:
            return {}
        lengths: dict[str, Any] = {"min_length": min(recipe.min_length, max(size // 2, 1))}
        if size < recipe.max_length:
            lengths |= {"max_length": size, "score_end": True}
        return lengths

    @torch.no_grad()
    def _places(self, tokens: list[str], article: Article) -> list[int | None]:
        """Where the source has each token. Of several places, the one with the most attention."""
        writer, source = self.writer, article.tokens.words[: len(article.spellings)]
        choices = [[j for j, word in enumerate(source) if word == token] for token in tokens]
        scores = None
        if not self.tokens and any(len(places) > 1 for places in choices):
            pair = encode(article.tokens, tokens, writer.vocabulary, writer.features)
            scores = writer.network.read(writer.collate([pair])).scores
        rows = [[0.0] * len(source)] * len(tokens) if scores is None else scores[0].tolist()
        return [
            max(places, key=row.__getitem__, default=None) for places, row in zip(choices, rows)
        ]


def whole_sentences(tokens: list[str]) -> list[str]:
    """Without a last sentence that was left unfinished. If it is the only one, it gets a stop."""
    if STOPS.isdisjoint(tokens):
        return [*tokens, "."] if tokens else []
    end = 1 + max(t for t, token in enumerate(tokens) if token in STOPS)
    return [*tokens[:end], *itertools.takewhile(CLOSERS.__contains__, tokens[end:])]
