"""English words, as far as reading a text and tidying a summary need them."""

import re
import tomllib
from pathlib import Path

_FILE = tomllib.loads(Path(__file__).with_name("english.toml").read_text("utf-8"))
LISTS: dict[str, list[str]] = {name: words.split() for name, words in _FILE.items()}
OPENERS, DANGLING, FUNCTION_WORDS = (set(LISTS[n]) for n in ("openers", "dangling", "function"))
ENDING = re.compile(r"(?<=...)(?:ing|ed|[eisy]|(?<=n)n|(?<=p)p|(?<=t)t){1,4}$")
CONTENT = re.compile(
    rf"(?!(?:{'|'.join(LISTS['function'])}|least|nearly|almost|yet|even|longer)$)[^\W\d_]"
)


def any_of(name: str) -> str:
    """A list, as part of a pattern."""
    return f"(?:{'|'.join(LISTS[name])})"


def stem(token: str) -> str:
    """What "stop", "stops" and "stopped" share. It is empty for a token that is only grammar."""
    return ENDING.sub("", token) if CONTENT.match(token) else ""
