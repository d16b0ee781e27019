"""The entries of book/refs.bib."""

import re

from sumbook.errors import choose
from sumbook.paths import BOOK

BOOK_KEY = "sumbook"


def bibtex(*keys: str) -> str:
    """Each of these entries once, as book/refs.bib has it."""
    text = (BOOK / "refs.bib").read_text(encoding="utf-8")
    entries = {found[1]: found[0] for found in re.finditer(r"(?ms)^@\w+\{(\S+),$.*?^\}", text)}
    return "\n\n".join(entries[choose("reference", key, entries)] for key in dict.fromkeys(keys))
