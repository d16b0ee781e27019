"""A corpus's kind: how its summaries are scored."""

from dataclasses import dataclass

from sumbook.corpora.identity import LISTED
from sumbook.corpora.store import UNVERIFIED


@dataclass(frozen=True)
class Kind:
    protocol: str = "gigaword"


def corpus_kind(name: str) -> Kind:
    return Kind(**LISTED.get(name.removesuffix(UNVERIFIED), {}).get("kind", {}))
