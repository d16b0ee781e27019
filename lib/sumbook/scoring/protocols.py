"""The three ways in which the papers run ROUGE."""

from dataclasses import dataclass
from typing import Literal

from sumbook.errors import choose


@dataclass(frozen=True)
class Protocol:
    statistic: Literal["f1", "recall"]
    byte_limit: int | None = None
    by_sentence: bool = False  # summary-level ROUGE-L
    also_recall: bool = False

    def cut(self, text: str) -> str:
        """The part of a summary or a reference that counts. Half a character is dropped."""
        if self.by_sentence:
            text = text.replace("<n>", "\n")  # how a file with one row a line marks a sentence end
        if self.byte_limit is None:
            return text
        return text.encode(errors="replace")[: self.byte_limit].decode(errors="ignore")


PROTOCOLS = {
    "gigaword": Protocol("f1", also_recall=True),
    "duc": Protocol("recall", byte_limit=75),
    "cnndm": Protocol("f1", by_sentence=True),
    "headlines": Protocol("f1", also_recall=True),
    "documents": Protocol("f1", by_sentence=True),
}


def protocol_named(name: str) -> Protocol:
    return PROTOCOLS[choose("protocol", name, PROTOCOLS)]


def protocol_for(corpus: str) -> str:
    """The protocol by which papers report a corpus, judged from its name."""
    return next((name for name in PROTOCOLS if corpus.lower().startswith(name)), "gigaword")
