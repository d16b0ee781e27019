"""Porter's stemmer (1980), in the variant that ROUGE-1.5.5 uses.

NLTK's stemmer, which rouge-score uses, is not that variant in any of its modes. By default it has
rules of its own ("dying" gives "die", "says" gives "say"). And where Porter's step 4 removes one
suffix, ROUGE removes up to three, so that "governmental" meets "government".
"""

import re
from collections.abc import Iterable
from functools import lru_cache

STEP_2 = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize",
    "bli": "ble", "alli": "al", "entli": "ent", "eli": "e", "ousli": "ous", "ization": "ize",
    "ation": "ate", "ator": "ate", "alism": "al", "iveness": "ive", "fulness": "ful",
    "ousness": "ous", "aliti": "al", "iviti": "ive", "biliti": "ble", "logi": "log",
}  # fmt: skip
STEP_3 = {
    "icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": "",
}  # fmt: skip
STEP_4 = (
    "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ou", "ism", "ate", "iti",
    "ous", "ive", "ize",
)  # fmt: skip


@lru_cache(maxsize=1 << 18)
def stem(word: str) -> str:
    """The stem of a lower-case word of three letters or more."""
    word = _uninflect(word)
    for rules in (STEP_2, STEP_3):
        if suffix := _removable(word, rules, syllables=1):
            word = word.removesuffix(suffix) + rules[suffix]
    for suffixes in (STEP_4, ["ment"], ["ent", "ion"]):
        suffix = _removable(word, suffixes, syllables=2)
        if suffix != "ion" or word.endswith(("sion", "tion")):
            word = word.removesuffix(suffix)
    if _removable(word, ["e"], syllables=1) and not _is_short(word[:-1]):  # step 5
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _syllables(word) > 1 else word


def _uninflect(word: str) -> str:
    """Step 1: plurals, -ed, -ing and a final y."""
    word = re.sub(r"(?<=ss)es$|(?<=i)es$|(?<!s)s$", "", word)
    base = re.sub(r"(ed|ing)$", "", word)
    if word.endswith("eed"):
        word = word[:-1] if _syllables(word[:-3]) else word
    elif base != word and "v" in _shape(base):
        if base.endswith(("at", "bl", "iz")) or _is_short(base):
            word = base + "e"
        else:
            word = re.sub(r"([^aeiouylsz])\1$", r"\1", base)
    return word[:-1] + "i" if word.endswith("y") and "v" in _shape(word[:-1]) else word


def _removable(word: str, suffixes: Iterable[str], syllables: int) -> str:
    """The longest of the suffixes that ends the word, or "" if it would leave too little."""
    suffix = max(filter(word.endswith, suffixes), key=len, default="")
    return suffix if suffix and _syllables(word.removesuffix(suffix)) >= syllables else ""


def _shape(word: str) -> str:
    """A "c" for each consonant and a "v" for each vowel. After a consonant, y is a vowel."""
    shape = ""
    for letter in word:
        shape += "v" if letter in "aeiou" or (letter == "y" and shape.endswith("c")) else "c"
    return shape


def _syllables(word: str) -> int:
    """Porter's measure m: how often a consonant follows a vowel."""
    return _shape(word).count("vc")


def _is_short(word: str) -> bool:
    """True for "hop" and "strip": one short syllable, which keeps or regains a final e."""
    return _shape(word).lstrip("c") == "vc" and len(word) > 2 and word[-1] not in "wxy"
