"""The entries of book/refs.bib."""

import re

from sumbook.errors import choose
from sumbook.paths import BOOK

BOOK_KEY = "sumbook"


def bibtex(key: str) -> str:
    """An entry of book/refs.bib, as it is written there."""
    text = (BOOK / "refs.bib").read_text(encoding="utf-8")
    entries = {found[1]: found[0] for found in re.finditer(r"(?ms)^@\w+\{(\S+),$.*?^\}", text)}
    return entries[choose("reference", key, entries)]
