"""A person's text in, a readable summary out.

The model reads the story alone. The search may write a number only if the source has it, and a
short source gets a short summary. What it writes then passes the rules in `sumbook.usertext`.
book/_static/try/summarizer.js is this file's twin.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import torch

from sumbook.choices import ARTICLES_MODEL
from sumbook.experiments.runs.writer import Writer
from sumbook.nn.batch import encode
from sumbook.search.beam import Hypothesis
from sumbook.text.reading import Tokens
from sumbook.text.tokenize import CLOSERS, STOPS, Piece, split_at_stops, tokenize
from sumbook.text.vocabulary import END
from sumbook.usertext.controls import without_controls
from sumbook.usertext.detokenize import Word, as_text, detokenize, places_of, spellings
from sumbook.usertext.language import Language
from sumbook.usertext.negation import dropped_negation, negated_clauses
from sumbook.usertext.numbers import NUMERIC, set_apart
from sumbook.usertext.pasted import story
from sumbook.usertext.sentences import Sentence, drawn_on, quotable, split

SPARE = 20  # tokens past the last that is read, so that a number which is cut there is still whole
FOR_ARTICLES = f"For a whole article, use the model `{ARTICLES_MODEL}`."
QUOTED = "Every headline that the model found drops a negation, so this is the text's own clause."


class Article(NamedTuple):
    """What a model reads of a text."""

    tokens: Tokens
    words: list[str]  # the tokens but the end symbol
    spellings: list[Piece]  # one for each of those, and a few more
    sentences: list[Sentence]  # for a model that quotes
    read: int  # words, as a person would count them
    size: int

    @property
    def extent(self) -> str:
        return f"The model reads the first {self.read:,} words, of {self.size:,}."


class Headline(NamedTuple):
    text: str
    words: list[Word]  # the readable text, in parts
    tokens: list[str]
    score: float  # by which the search ranked it

    @property
    def quoted(self) -> bool:
        """Whether it is a clause of the source, in place of all that the search found."""
        return self.score == -math.inf


@dataclass(frozen=True)
class Headlines:
    """With `tokens`, it reads, searches and writes exactly as for a test set."""

    writer: Writer
    changes: dict[str, Any]  # to the recipe's search settings
    tokens: bool = False

    def __post_init__(self) -> None:
        self.writer.decoding(self.changes)  # a bad setting is refused before any text is read

    @cached_property
    def numbers(self) -> torch.Tensor:
        """[V], True for each word that only the source can supply."""
        found = [bool(NUMERIC.search(word)) for word in self.writer.vocabulary.words]
        return torch.tensor(found, device=self.writer.network.output.bias.device)

    @cached_property
    def writes_sentences(self) -> bool:
        """Whether the summaries that the model learnt from mostly had more than one sentence."""
        vocabulary = self.writer.vocabulary
        stops = sum(n for word, n in zip(vocabulary.words, vocabulary.counts) if word in STOPS)
        return stops > 1.5 * vocabulary.counts[END]

    @property
    def quotes(self) -> bool:
        """Whether a person gets the article's own sentences. They do where the search is rewarded
        for single words of the article, as it then splices."""
        return self.writes_sentences and any(self.writer.recipe.selection_weights)

    @property
    def language(self) -> Language:
        return Language(self.writer.vocabulary, self.writer.borrowed_vocabulary)

    @property
    def refusal(self) -> str:
        """Why `accept` gives None."""
        return self.language.refusal + " Or it finds no full stop." * self.quotes

    def accept(self, text: str) -> Article | None:
        writer, text = self.writer, without_controls(text)
        text = text if self.tokens else story(text)
        source = text if self.tokens else set_apart(text)
        tokens, spelt = writer.read(source), spellings(source, writer.any_script)
        words = tokens.words[: len(tokens.words) - writer.recipe.mark_source_end]
        sentences = self._sentences(text, len(words)) if self.quotes else []
        if not self.language.reads(text, words) or (self.quotes and not sentences):
            return None
        counted = [piece.text[0].isalnum() and piece.text != "n't" for piece in spelt]
        read, size = sum(counted[: len(words)]), sum(counted)
        return Article(tokens, words, spelt[: len(words) + SPARE], sentences, read, size)

    def write(self, articles: Sequence[Article | None]) -> list[str]:
        """The best summary of each. None has a blank one."""
        return [best[0].text if best else "" for best in self.n_best(articles, 1)]

    def n_best(
        self, articles: Sequence[Article | None], n: int, batch_size: int | None = None
    ) -> list[list[Headline]]:
        alike: defaultdict[Any, dict[int, Article]] = defaultdict(dict)  # by their settings
        for row, article in enumerate(articles):
            if article:
                alike[tuple(self._lengths(article).items()), self._denies(article)][row] = article
        found: list[list[Headline]] = [[] for _ in articles]
        for (lengths, denies), rows in alike.items():
            writer = self.writer.decoding(dict(lengths) | self.changes)
            pairs = [writer.pair(article.tokens) for article in rows.values()]
            wanted = max(n, writer.recipe.beam) if denies else n
            copy_only = None if self.tokens else self.numbers
            searched = writer.search(pairs, wanted, batch_size, copy_only=copy_only)
            for (row, article), best in zip(rows.items(), searched):
                found[row] = self._chosen(best, article, n)
        return found

    def _sentences(self, text: str, count: int) -> list[Sentence]:
        """Those that start within the first `count` tokens."""
        found, style = [], self.writer.recipe.preprocessing
        for sentence in split(text):
            found.append(Sentence(sentence, tokenize(set_apart(sentence), style)))
            if (count := count - len(found[-1].tokens)) <= 0:
                break
        return quotable(found)

    def _denies(self, article: Article) -> bool:
        """Whether a headline could drop a negation of this text."""
        return not (self.tokens or self.writes_sentences) and bool(negated_clauses(article.words))

    def _chosen(self, best: list[Hypothesis], article: Article, n: int) -> list[Headline]:
        """The first n that keep the source's negations, or else the negated clause itself."""
        source, denies = article.words, self._denies(article)
        kept: list[Headline] = []
        dropped: list[range] = []
        for hypothesis in best:
            tokens = self.writer.vocabulary.decode(hypothesis.words, article.tokens.words)
            if denies and (clause := dropped_negation(source, tokens)):
                dropped.append(clause)
            elif len(kept) < n:
                words = [] if self.tokens else self._readable(tokens, article)
                as_written = self.writer.text(hypothesis, article.tokens)
                text = as_written if self.tokens else as_text(words)
                kept.append(Headline(text, words, tokens, hypothesis.score))
        if kept or not dropped:
            return kept
        sentence, end = article.tokens.sentence, dropped[0].stop
        start = sentence.index(sentence[end - 1])
        words = detokenize(source[start:end], range(start, end), article.spellings)
        return [Headline(as_text(words), words, source[start:end], -math.inf)]

    def _readable(self, tokens: list[str], article: Article) -> list[Word]:
        if self.quotes:
            sentences = drawn_on(split_at_stops(tokens), article.sentences)
            return [Word(text, index > 0, True) for index, text in enumerate(sentences)]
        tokens = whole_sentences(tokens) if self.writes_sentences else tokens
        places = places_of(tokens, article.words, self._attention(tokens, article))
        spelt = [place is not None and article.spellings[place].text for place in places]
        tokens = ["`" if text == "`" else token for token, text in zip(tokens, spelt)]  # ptb has '
        return detokenize(tokens, places, article.spellings)

    def _lengths(self, article: Article) -> dict[str, Any]:
        """A recipe's lengths suit its corpus. From a shorter source, a summary need keep only half
        of the tokens and may not have more than all, or the model would invent the rest."""
        recipe, size = self.writer.recipe, len(article.words)
        if self.tokens or self.changes.keys() & {"min_length", "max_length"}:
            return {}
        lengths: dict[str, Any] = {"min_length": min(recipe.min_length, max(size // 2, 1))}
        if size < recipe.max_length:
            lengths |= {"max_length": size, "score_end": True}
        return lengths

    @torch.no_grad()
    def _attention(self, tokens: list[str], article: Article) -> list[list[float]]:
        """[T, S]. It matters only where the source has a token twice."""
        writer, scores = self.writer, None
        if any(article.words.count(token) > 1 for token in tokens):
            pair = encode(article.tokens, tokens, writer.vocabulary, writer.features)
            scores = writer.network.read(writer.collate([pair])).scores
        return [[0.0] * len(article.words)] * len(tokens) if scores is None else scores[0].tolist()


def whole_sentences(tokens: list[str]) -> list[str]:
    """Without a last sentence that was left unfinished. If it is the only one, it gets a stop."""
    if STOPS.isdisjoint(tokens):
        return [*tokens, "."] if tokens else []
    end = 1 + max(t for t, token in enumerate(tokens) if token in STOPS)
    return [*tokens[:end], *itertools.takewhile(CLOSERS.__contains__, tokens[end:])]
