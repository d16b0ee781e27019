"""The patterns and tables of sumbook.text, for the JavaScript that applies them."""

import html
import json
from html.entities import html5
from pathlib import Path
from typing import Any

from sumbook.text import review_tokens, tokenize
from sumbook.usertext import detokenize, english, language, negation, numbers, pasted, sentences

PATTERNS = Path(__file__).with_name("patterns.json")  # written by benchmarks/browser_patterns.py


def _patterns(script: str) -> dict[str, Any]:
    return {"patterns": json.loads(PATTERNS.read_bytes())[script]}


def input_rules(read: language.Language, refusal: str) -> dict[str, Any]:
    """For text.js."""
    return _patterns("text") | {
        "least": [language.LEAST_KNOWN, language.LEAST_ENGLISH, language.LEAST_TELLTALES],
        "english": read.english,
        "borrowed": read.borrowed,
        "telltales": sorted(language.TELLTALES),
        "foreign": sorted(language.FOREIGN),
        "refusal": refusal,
    }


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
    """For the twins of sumbook.usertext: pasted.js, sentences.js, detokenize.js and the rest."""
    constants = {
        detokenize: "CAPITALS UNESCAPED PAIRS BEFORE_SENTENCE JOINS",
        english: "OPENERS DANGLING",
        negation: "CLAUSE_ENDS",
        numbers: "FRACTIONS",
        pasted: "LONGEST_TITLE FULL_LINE",
        sentences: "CLOSING REOPENING LONGEST LONGEST_QUOTE",
        tokenize: "STOPS",
    }
    found = {name: getattr(owner, name) for owner in constants for name in constants[owner].split()}
    rules = {name.lower(): sorted(x) if isinstance(x, set) else x for name, x in found.items()}
    for name, table in {"markup": pasted.MARKUP, "spelling": pasted.SPELLING}.items():
        rules[name] = {rule: new.replace(r"\1", "$1") for rule, (_, new) in table.items()}
    entities = [name for name in html5 if name.endswith(";")] + [f"#{n};" for n in range(160)]
    rules["entities"] = {name: html.unescape(f"&{name}") for name in entities}
    return _patterns("usertext") | rules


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
