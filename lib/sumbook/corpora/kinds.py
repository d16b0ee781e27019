"""A corpus's kind: from the book's list, from its manifest, or else from its rows."""

from sumbook.corpora.identity import KNOWN_KINDS, Manifest
from sumbook.corpora.measuring import measure
from sumbook.corpora.store import SAMPLE, UNVERIFIED, folder_of
from sumbook.text.corpus_kind import CorpusKind

SAMPLE_KIND = CorpusKind(protocol="gigaword", preprocessing="rush")


def known_as(name: str) -> str | None:
    """The book's corpus that this one is, or is an unverified copy of."""
    name = name.removesuffix(UNVERIFIED)
    return name if name in KNOWN_KINDS else None


def is_gigaword(name: str) -> bool:
    return known_as(name) in ("gigaword", "gigaword-35k")


def corpus_kind(name: str) -> CorpusKind:
    """A corpus of labels has the default kind, and so has one that is not on this machine."""
    if name == SAMPLE:
        return SAMPLE_KIND
    if known := known_as(name):
        return KNOWN_KINDS[known]
    if not (folder := folder_of(name)):
        return CorpusKind()
    manifest = Manifest.read(folder)
    return manifest.kind if manifest and manifest.kind else measure(folder)
