"""What counts as a word: ROUGE-1.5.5's ASCII tokens, or Unicode tokens for any language."""

import unicodedata
from functools import lru_cache
from typing import Literal

import regex

from sumbook.scoring.spelling import UNKNOWN
from sumbook.scoring.stemmer import stem
from sumbook.text.scripts import UNSPACED_LETTER

Tokens = Literal["ascii", "unicode"]
Words = tuple[str, ...]

CHARACTER = regex.compile(rf"{UNSPACED_LETTER}\p{{M}}*", regex.V1)
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")


def normal_form(text: str) -> str:
    """One spelling for all that differ only in case or encoding, as in Unicode's NFKC_Casefold."""
    text = unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).casefold()
    text = text.replace("i\u0307", "i")  # what folding makes of the Turkish İ
    return unicodedata.normalize("NFKC", text)


def spaced(text: str) -> str:
    """The normal form, with spaces round each character of an unspaced script, and with one
    spelling of the unknown word."""
    return UNKNOWN.sub(" unk ", CHARACTER.sub(r" \g<0> ", normal_form(text)))


def words(text: str, tokens: Tokens) -> list[str]:
    """Runs of letters, marks and digits, in lower case."""
    if tokens == "unicode":
        return WORD.findall(spaced(text))
    # The script reads bytes. Python would lower-case "İ" into a letter that it counts.
    return WORD.findall(text.encode("ascii", errors="replace").decode().lower())


@lru_cache(maxsize=64)  # the three ROUGE measures read the same few texts in turn
def stems(text: str, tokens: Tokens) -> Words:
    """The words, of which those with over three characters, all ASCII, are stemmed."""
    return tuple(stem(w) if len(w) > 3 and w.isascii() else w for w in words(text, tokens))
