"""Write lib/sumbook/display/browser/patterns.json: the tokenizers' patterns, for JavaScript.

Run it after changing a pattern in sumbook.text or sumbook.usertext. It reads private names of
Python and of NLTK, which is why its output is committed and the book's build never runs it.

The two dialects differ where it matters to a tokenizer: in JavaScript, `\\w`, `\\d` and `\\b` know
only ASCII, `\\s` is another set, and there is no verbose mode. So a pattern is parsed by Python's
own parser and written out in terms that leave nothing to the dialect.
"""

import json
import re
import string
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from nltk.tokenize.punkt import PunktLanguageVars, PunktToken

from sumbook.display.browser.rules import PATTERNS
from sumbook.text import review_tokens, tokenize
from sumbook.usertext import (
    controls,
    detokenize,
    english,
    language,
    negation,
    numbers,
    pasted,
    sentences,
)

SPACES = [code for code in range(0x3001) if chr(code).isspace()]
CATEGORIES = {
    "WORD": r"[\p{L}\p{N}_]",
    "DIGIT": r"\p{Nd}",
    "SPACE": "[" + "".join(rf"\u{{{code:x}}}" for code in SPACES) + "]",
}
# Recent releases of NLTK compile with the `regex` package, which draws two of the lines elsewhere.
REGEX_CATEGORIES = CATEGORIES | {
    "WORD": r"[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]",
    "SPACE": r"\p{White_Space}",
}
FOLDED = string.ascii_letters + "İıſ\u212a"  # all that IGNORECASE takes for an ASCII letter


def patterns() -> dict[str, dict[str, str]]:
    """For each script in book/_static/try that has patterns, its patterns by name."""

    def named(module: object, names: str) -> dict[str, Any]:
        return {name: getattr(module, name) for name in names.split()}

    punkt: Any = PunktLanguageVars()
    news = "TOKEN KEEPS_STOP MAY_KEEP_STOP MID_SENTENCE CLITIC OPENING INVISIBLE ENDS_IN_STOP"
    news += " SPACED_DASH"
    groups = {
        "text": named(controls, "SEQUENCE") | named(language, "WORD LETTERS"),
        "news": named(tokenize, f"{news} PILED_MARKS") | {"SPACE": r"\s"},
        "usertext": named(detokenize, "CLINGS SET_CLOSE TAKES_NOT")
        | named(english, "ENDING CONTENT")
        | named(negation, "NEGATION NEGATIVE")
        | named(numbers, "CURRENCY UNIT NUMERIC NUMBER POWER BESIDE FRACTION")
        | named(pasted, "ENTITY DATELINE BYLINE FIRST_WORD")
        | named(sentences, "UP_TO_A_STOP FINISHED HAS_STOP ABBREVIATED LEANS_BACK")
        | named(sentences, "OPENS_QUOTE CLOSES_QUOTE")
        | {rule: pattern for rule, (pattern, _) in (pasted.MARKUP | pasted.SPELLING).items()},
        "reviews": named(review_tokens, "BREAK TOKEN")
        | {
            "SPACE": r"\s",
            "POSSIBLE_END": punkt.period_context_re(),
            "PUNKT_WORD": punkt._word_tokenizer_re(),
            "CLOSING": punkt.re_boundary_realignment,
            "NUMERIC": PunktToken._RE_NUMERIC,
            "INITIAL": PunktToken._RE_INITIAL,
        },
    }
    return {
        script: {name: to_javascript(pattern) for name, pattern in group.items()}
        for script, group in groups.items()
    }


def to_javascript(pattern: re.Pattern[str] | str) -> str:
    """The source of an equal RegExp with the flag `u`. Case is ignored for ASCII letters only."""
    text, flags = (pattern, 0) if isinstance(pattern, str) else (pattern.pattern, pattern.flags)
    tree = _parser.parse(text, flags & (re.IGNORECASE | re.VERBOSE | re.MULTILINE | re.DOTALL))
    categories = CATEGORIES if isinstance(pattern, str | re.Pattern) else REGEX_CATEGORIES
    names = {number: name for name, number in tree.state.groupdict.items()}

    def sequence(nodes: Any, flags: int) -> str:
        return "".join(node(str(kind), value, flags) for kind, value in nodes)

    def node(kind: str, value: Any, flags: int) -> str:
        match kind:
            case "LITERAL" | "RANGE":
                first, last = value if kind == "RANGE" else (value, value)
                return _characters(first, last, flags)
            case "NOT_LITERAL":
                return _any_but(node("LITERAL", value, flags))
            case "CATEGORY":
                members = categories[str(value).rpartition("_")[2]]
                return _any_but(members) if "_NOT_" in str(value) else members
            case "IN":
                listed = [node(str(k), v, flags) for k, v in value if str(k) != "NEGATE"]
                members = "|".join(sorted(listed))  # NLTK lists some in the order of a set
                members = re.sub(r"(?<!\[\^)\]\|\[", "", members)  # one class is quicker than many
                return _any_but(members) if str(value[0][0]) == "NEGATE" else f"(?={members})[^]"
            case "ANY":
                return "[^]" if flags & re.DOTALL else r"[^\n]"
            case "AT":
                return _anchor(str(value), flags, categories["WORD"])
            case "BRANCH":
                return f"(?:{'|'.join(sequence(branch, flags) for branch in value[1])})"
            case "SUBPATTERN":
                number, on, off, inner = value
                label = "?:" if not number else f"?<{names[number]}>" if number in names else ""
                return f"({label}{sequence(inner, (flags | on) & ~off)})"
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = value
                count = f"{{{least},{'' if most == _parser.MAXREPEAT else most}}}"
                return f"(?:{sequence(inner, flags)}){count}{'?' * (kind == 'MIN_REPEAT')}"
            case "ASSERT" | "ASSERT_NOT":
                side, sign = "<" * (value[0] < 0), "=" if kind == "ASSERT" else "!"
                return f"(?{side}{sign}{sequence(value[1], flags)})"
        raise NotImplementedError(f"No JavaScript for {kind} in {text!r}.")

    return sequence(tree, tree.state.flags)


def _any_but(members: str) -> str:
    return f"(?!{members})[^]"


def _characters(first: int, last: int, flags: int) -> str:
    span = rf"\u{{{first:x}}}" + rf"-\u{{{last:x}}}" * (last != first)
    if first == last and chr(first) in string.ascii_letters:
        span = chr(first)
    in_python = f"[{re.escape(chr(first))}-{re.escape(chr(last))}]"
    twins = re.findall(in_python, FOLDED, re.IGNORECASE) if flags & re.IGNORECASE else []
    return f"[{span}{''.join(twins)}]"


def _anchor(name: str, flags: int, word: str) -> str:
    lines = flags & re.MULTILINE
    return {
        "AT_BEGINNING": r"(?<![^\n])" if lines else "^",
        "AT_END": r"(?![^\n])" if lines else r"(?=\n?$)",
        "AT_BOUNDARY": f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))",
    }[name]


if __name__ == "__main__":
    PATTERNS.write_text(json.dumps(patterns(), indent=1) + "\n", "utf-8")
