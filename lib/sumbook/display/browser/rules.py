"""The tokenizers' patterns and tables, for the JavaScript that applies them."""

from typing import Any

from sumbook.display.browser.patterns import to_javascript
from sumbook.text import controls, review_tokens, tokenize, vocabulary

SPACE = r"\s"


def input_rules() -> dict[str, Any]:
    """For the twins of `without_controls` and `Vocabulary.knows` in text.js."""
    patterns = {"SEQUENCE": controls.SEQUENCE, "WORD": vocabulary.WORD}
    return {
        "patterns": {name: to_javascript(pattern) for name, pattern in patterns.items()},
        "least": vocabulary.LEAST_KNOWN,
    }


def news_rules() -> dict[str, Any]:
    """For news.js."""
    names = "TOKEN KEEPS_STOP MAY_KEEP_STOP MID_SENTENCE CLITIC OPENING INVISIBLE ENDS_IN_STOP"
    patterns = {name: getattr(tokenize, name) for name in [*names.split(), "PILED_MARKS"]}
    patterns["SPACE"] = SPACE
    return {
        "patterns": {name: to_javascript(pattern) for name, pattern in patterns.items()},
        "typography": {chr(code): text for code, text in tokenize.TYPOGRAPHY.items()},
        "escapes": tokenize.ESCAPES,
        "stops": sorted(tokenize.STOPS),
        "closers": sorted(tokenize.CLOSERS),
    }


def review_rules() -> dict[str, Any]:
    """For review_tokens.js and punkt.js. Punkt's patterns are those of the installed NLTK."""
    punkt = review_tokens._splitter()
    language, token = punkt._lang_vars, punkt._Token
    patterns = {
        "SPACE": SPACE,
        "BREAK": review_tokens.BREAK,
        "TOKEN": review_tokens.TOKEN,
        "POSSIBLE_END": language.period_context_re(),
        "PUNKT_WORD": language._word_tokenizer_re(),
        "CLOSING": language.re_boundary_realignment,
        "NUMERIC": token._RE_NUMERIC,
        "INITIAL": token._RE_INITIAL,
    }
    return {
        "patterns": {name: to_javascript(pattern) for name, pattern in patterns.items()},
        "abbreviations": sorted(punkt._params.abbrev_types),
        "stops": language.sent_end_chars,
        "punctuation": punkt.PUNCTUATION,
        "number": review_tokens.NUMBER,
        "symbol": review_tokens.SYMBOL,
    }
