"""Input that ROUGE scores without complaint, though not as its owner would expect."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence

from sumbook.scoring.protocols import protocol_named
from sumbook.scoring.rouge import sentences

MARKER = re.compile(r"</?[snqt]>|<(pad|eos|bos|sos)>|\[(SEP|CLS|PAD|X_SEP)\]|@@ |\x1b\[[\d;]*m")
ATTACHED_STOP = re.compile(r"[a-z]{4}[.!?] +\w")


def pitfalls(
    systems: Mapping[str, Sequence[str]], references: Sequence[Sequence[str]], protocol: str
) -> Iterator[str]:
    """A notice for each way in which the references, or a named system's text, will be misread."""
    rules = protocol_named(protocol)
    pooled = [text for row in references for text in row]
    for name, texts in [*systems.items(), ("references", pooled)]:
        yield from _notices([rules.cut(text) for text in texts], name, rules.by_sentence)


def _notices(texts: Sequence[str], name: str, by_sentence: bool) -> Iterator[str]:
    def count(test: Callable[[str], object]) -> int:
        return sum(1 for text in texts if test(text))

    def some(number: int) -> str:
        return f"{name}: {number:,} of {len(texts):,} texts"

    if empty := count(lambda text: not text.strip()):
        yield f"{some(empty)} empty. An empty text matches nothing, and its row stays in the mean."
    if marked := [found for text in texts if (found := MARKER.search(text))]:
        yield (
            f"{some(len(marked))} with markers such as {marked[0].group()!r}, which are "
            "scored as text. Remove them first."
        )
    if foreign := count(_is_mostly_ignored):
        yield f"{some(foreign)} mostly in letters other than a to z, which ROUGE ignores."
    if decomposed := count(lambda text: not unicodedata.is_normalized("NFC", text)):
        yield (
            f"{some(decomposed)} with accents stored apart from their letters, which ROUGE reads "
            "as different words. Normalise the text to NFC first."
        )
    if by_sentence and (unsplit := count(_is_unsplit)) > len(texts) / 4:
        yield (
            f"{some(unsplit)} read as one sentence, which lowers ROUGE-L. Put <n> between "
            "sentences, or a space on each side of the '.', '!' or '?' that ends one."
        )


def _is_mostly_ignored(text: str) -> bool:
    letters = [] if text.isascii() else [letter for letter in text if letter.isalpha()]
    return 2 * sum(letter.isascii() for letter in letters) < len(letters)


def _is_unsplit(text: str) -> bool:
    return len(sentences(text)) == 1 and ATTACHED_STOP.search(text) is not None
