"""The ways of running ROUGE: two for any language, and the papers' three."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from sumbook.errors import choose
from sumbook.scoring.marks import unmarked
from sumbook.scoring.sentences import sentences
from sumbook.scoring.words import Tokens


@dataclass(frozen=True)
class Protocol:
    statistic: Literal["f1", "recall"]
    tokens: Tokens
    byte_limit: int | None = None
    by_sentence: bool = False  # summary-level ROUGE-L
    also_recall: bool = False

    @property
    def statistic_name(self) -> str:
        return "F1" if self.statistic == "f1" else self.statistic

    def __str__(self) -> str:
        limit = f"at {self.byte_limit} bytes" if self.byte_limit else "at full length"
        return f"ROUGE is {self.statistic_name} {limit}."

    def cut(self, text: str) -> str:
        """The part of a summary or a reference that counts. Half a character is dropped."""
        text = unmarked(text)
        if self.byte_limit is None:
            return text
        return text.encode(errors="replace")[: self.byte_limit].decode(errors="ignore")

    def parts(self, text: str) -> list[str]:
        """What ROUGE-L takes one at a time: the whole text, or its sentences."""
        if not self.by_sentence:
            return [text]
        if self.tokens == "ascii":  # to ROUGE-1.5.5 a line is a sentence, whatever it holds
            return sentences(text)
        return [sentence for line in text.split("\n") for sentence in sentences(line)]


PROTOCOLS = {
    "headlines": Protocol("f1", "unicode", also_recall=True),
    "documents": Protocol("f1", "unicode", by_sentence=True),
    "gigaword": Protocol("f1", "ascii", also_recall=True),
    "duc": Protocol("recall", "ascii", byte_limit=75),
    "cnndm": Protocol("f1", "ascii", by_sentence=True),
}
DEFAULT_PROTOCOL = "headlines"
IGNORED = regex.compile(r"[[\p{L}\p{M}]--[a-zA-Z]]", regex.V1)


def protocol_named(name: str) -> Protocol:
    return PROTOCOLS[choose("protocol", name, PROTOCOLS)]


def ignored_letters(references: Sequence[Sequence[str]], protocol: str) -> str | None:
    """A warning, if the protocol cannot read over one character in a hundred."""
    rules = protocol_named(protocol)
    if rules.tokens == "unicode":
        return None
    texts = [rules.cut(text) for row in references for text in row]
    if 100 * sum(len(IGNORED.findall(text)) for text in texts) <= sum(map(len, texts)):
        return None
    return (
        f"The {protocol} protocol ignores letters other than a to z, and these references have "
        "many. The protocols headlines and documents read any language."
    )
