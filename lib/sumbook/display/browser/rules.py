"""The patterns and tables of sumbook.text, for the JavaScript that applies them."""

import json
from pathlib import Path
from typing import Any

from sumbook.text import review_tokens, tokenize, vocabulary
from sumbook.usertext import detokenize

PATTERNS = Path(__file__).with_name("patterns.json")  # written by benchmarks/browser_patterns.py


def _patterns(script: str) -> dict[str, Any]:
    return {"patterns": json.loads(PATTERNS.read_bytes())[script]}


def input_rules() -> dict[str, Any]:
    """For the twins of `without_controls` and `Vocabulary.knows` in text.js."""
    return _patterns("text") | {"least": vocabulary.LEAST_KNOWN}


def news_rules() -> dict[str, Any]:
    """For news.js."""
    return _patterns("news") | {
        "typography": {chr(code): text for code, text in tokenize.TYPOGRAPHY.items()},
        "escapes": tokenize.ESCAPES,
        "ptb_spellings": tokenize.PTB_SPELLINGS,
        "stops": sorted(tokenize.STOPS),
        "closers": sorted(tokenize.CLOSERS),
    }


def readable_rules() -> dict[str, Any]:
    """For detokenize.js."""
    return _patterns("detokenize") | {
        "capitals": detokenize.CAPITALS,
        "unescaped": detokenize.UNESCAPED,
        "pairs": detokenize.PAIRS,
        "openers": sorted(detokenize.OPENERS),
        "dangling": sorted(detokenize.DANGLING),
        "before_sentence": sorted(detokenize.BEFORE_SENTENCE),
        "joins": sorted(detokenize.JOINS),
        "stops": sorted(tokenize.STOPS),
    }


def review_rules() -> dict[str, Any]:
    """For reviews.js and punkt.js."""
    from nltk.tokenize.punkt import PunktLanguageVars, PunktSentenceTokenizer  # slow to import

    return _patterns("reviews") | {
        "abbreviations": sorted(review_tokens.PUNKT_ABBREVIATIONS),
        "stops": PunktLanguageVars.sent_end_chars,
        "punctuation": PunktSentenceTokenizer.PUNCTUATION,
        "number": review_tokens.NUMBER,
        "symbol": review_tokens.SYMBOL,
    }
