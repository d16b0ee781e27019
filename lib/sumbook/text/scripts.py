"""What the tokenizers and the scorer need to know of the world's scripts, as parts of patterns."""

import regex

# A letter of a script that puts no spaces between words, for `regex` with its flag V1.
# Line_Break=SA is Thai, Lao, Khmer, Burmese and their kin.
UNSPACED_LETTER = (
    r"[[\p{L}\p{Nl}]&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Bopomofo}\p{Yi}"
    r"\p{Javanese}\p{Balinese}\p{Line_Break=SA}]]"
)
FULL_STOPS = "。।؟۔။។"  # Chinese and Japanese, Hindi, Arabic's question mark, Urdu, Myanmar, Khmer
CLOSING_QUOTES = "」』"

SET_CLOSE = rf"(?:{UNSPACED_LETTER}|[\u3001-\u303f])"  # or East Asian punctuation
NEEDLESS_SPACE = regex.compile(rf"(?<={SET_CLOSE}\p{{M}}*) (?={SET_CLOSE})", regex.V1)


def _spelt_out(*classes: str) -> list[str]:
    """Each class as ranges of code points, which `re` and the browser read alike."""
    characters = "".join(map(chr, [*range(0x34000), *range(0xE0100, 0xE01F0)]))
    runs = (regex.findall(f"{members}+", characters, regex.V1) for members in classes)
    return [f"(?-i:[{''.join(f'{run[0]}-{run[-1]}' for run in found)}])" for found in runs]


# A mark is an accent stored apart, a vowel sign of Hindi, or a zero-width joiner or non-joiner. It
# belongs to the letter before it, but `re` has it outside \w.
UNSPACED, MARK = _spelt_out(UNSPACED_LETTER, r"[\p{M}\p{Join_Control}]")
NOTHING = r"[^\s\S]"


def joined(tokens: list[str]) -> str:
    """With a space between each two, unless both are in a script without spaces."""
    return NEEDLESS_SPACE.sub("", " ".join(tokens))
