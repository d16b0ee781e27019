"""An article's first sentences, and how much of a summary comes from them or from nowhere."""

import re
from collections.abc import Iterable
from itertools import islice

from sumbook.scoring.sentences import prose_sentences, sentences
from sumbook.text.tokenize import ESCAPES, tokenize

CASED = re.compile("[A-Z][a-z]")
WORD = re.compile(rf"(?!{'|'.join(ESCAPES.values())})\W*\w")  # a token that is not punctuation

Trigram = tuple[str, str, str]


def first_sentences(article: str) -> str:
    """Lead-3, the usual baseline for whole documents. Each sentence has a line.

    An article with capitals is split as prose, even if some stops stand alone: CNN/Daily Mail
    adds such a stop to each caption.
    """
    split = prose_sentences if CASED.search(article) else sentences
    lines = filter(None, map(str.strip, article.split("\n")))
    return "\n".join(islice((sentence for line in lines for sentence in split(line)), 3))


def trigram_origins(summary: Iterable[str], article: str) -> dict[str, tuple[int, int]]:
    """Of the trigrams in a summary's sentences: how many the article lacks, and how many its first
    three sentences hold. None spans two sentences, so an extract has no new trigram."""
    written = [trigram for sentence in summary for trigram in _trigrams(sentence)]
    anywhere, in_lead = set(_trigrams(article)), set(_trigrams(first_sentences(article)))
    return {
        "new_trigram_rate": (sum(each not in anywhere for each in written), len(written)),
        "lead_trigram_rate": (sum(each in in_lead for each in written), len(written)),
    }


def _trigrams(text: str) -> list[Trigram]:
    """Of words, so that case, punctuation and tokenizing make no trigram new."""
    words = list(filter(WORD.match, tokenize(text, "ptb")))
    return list(zip(words, words[1:], words[2:]))
