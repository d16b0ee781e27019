"""The line that says how a score was made. Two scores are comparable if their lines are equal."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote

import numpy as np

from sumbook.corpora.kinds import known_as
from sumbook.corpora.store import Split
from sumbook.errors import UserError, choose
from sumbook.scoring.protocols import PROTOCOLS

METHOD_VERSION = 1  # changes only when the same summaries would get another score
PLAIN_PROTOCOLS = ("labels", "perplexity")
HASH_DIGITS = 12
DUC_2004_REFERENCES = "8c35d2c35168fd975f32f0eecd25a960a2ae86ffbe6e695de9b9a9de60080f41"


@dataclass(frozen=True)
class TestSet:
    __test__ = False  # not a test class, pytest

    corpus: str
    split: str
    rows: int
    hash: str

    @classmethod
    def of(cls, split: Split) -> "TestSet":
        return cls(split.corpus, split.name, len(split.rows), split.hash)

    @classmethod
    def of_references(cls, references: Sequence[Sequence[str]]) -> "TestSet":
        """A test set known only by its references. Their order within a row does not matter."""
        content = json.dumps([sorted(row) for row in references]).encode()
        return cls("custom", "test", len(references), hashlib.sha256(content).hexdigest())

    @property
    def topics(self) -> np.ndarray | None:
        """Each row's topic, where rows were not drawn one by one. DUC-2004 has 50 topics, and the
        ten stories of each stand together."""
        is_duc = known_as(self.corpus) == "duc2004" or self.hash == DUC_2004_REFERENCES
        return np.arange(500) // 10 if is_duc and self.rows == 500 else None

    def subset(self, places: Sequence[int]) -> "TestSet":
        digest = hashlib.sha256(json.dumps([self.hash, list(places)]).encode())
        return TestSet(self.corpus, f"{self.split}-subset", len(places), digest.hexdigest())


def signature(
    protocol: str,
    test_set: TestSet,
    references: int,
    metric: str = "",
    *,
    masked: bool = False,
    respelled: bool = False,
) -> str:
    """`references` is the most that any row has. `metric` matters only for `rouge1_recall` and its
    like, whose statistic is not the protocol's own. `masked` says that digits were turned into `#`,
    and `respelled` that the summaries' unknown word was given the references' spelling."""
    fields: dict[str, object] = {
        "protocol": choose("protocol", protocol, [*PROTOCOLS, *PLAIN_PROTOCOLS])
    }
    if rouge := PROTOCOLS.get(protocol):
        # A field appears only where the scoring departs from ROUGE-1.5.5's.
        fields |= {"tokens": rouge.tokens} if rouge.tokens != "ascii" else {}
        fields |= {"digits": "masked"} if masked else {}
        fields |= {"unk": "respelled"} if respelled else {}
        fields |= {
            "stem": "porter",
            "stat": "recall" if metric.endswith("_recall") else rouge.statistic,
            "limit": f"{rouge.byte_limit}bytes" if rouge.byte_limit else "none",
            "refs": references,
        }
    fields |= {
        "corpus": test_set.corpus,
        "split": test_set.split,
        "rows": test_set.rows,
        "hash": test_set.hash[:HASH_DIGITS],
        "version": METHOD_VERSION,
    }
    return "|".join(f"{name}:{quote(str(value))}" for name, value in fields.items())


def parse_signature(text: str) -> dict[str, str]:
    """A signature's fields by name."""
    parts = [part.partition(":") for part in text.split("|")]
    fields = {name: unquote(value) for name, colon, value in parts if colon}
    required = {"protocol", "corpus", "split", "rows", "hash", "version"}
    if len(fields) != len(parts) or not required <= fields.keys():
        raise UserError(f"{text!r} is not a score's signature.")
    return fields
