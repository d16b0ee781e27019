"""A corpus's kind: from the book's list, from its manifest, or else from its rows."""

from sumbook.corpora.identity import KNOWN, KNOWN_KINDS, Content, Manifest, content_of
from sumbook.corpora.measuring import measure
from sumbook.corpora.store import SAMPLE, UNVERIFIED, file_in, folder_of
from sumbook.text.corpus_kind import LARGE, CorpusKind

SAMPLE_KIND = CorpusKind(protocol="gigaword", preprocessing="rush")


def known_as(name: str) -> str | None:
    """The book's corpus that this one is, or is an unverified copy of."""
    name = name.removesuffix(UNVERIFIED)
    return name if name in KNOWN_KINDS else None


def is_gigaword(name: str) -> bool:
    return known_as(name) in ("gigaword", "gigaword-35k")


def corpus_kind(name: str) -> CorpusKind:
    """A corpus of labels has the default kind, and so has one that is not on this machine."""
    return stated_or_measured(name).model_copy(update={"small": _training_rows(name) < LARGE})


def stated_or_measured(name: str) -> CorpusKind:
    """The kind as a manifest keeps it, which says nothing of the corpus's size."""
    if name == SAMPLE:
        return SAMPLE_KIND
    if known := known_as(name):
        return KNOWN_KINDS[known]
    if not (folder := folder_of(name)):
        return CorpusKind()
    manifest = Manifest.read(folder)
    return manifest.kind if manifest and manifest.kind else measure(folder)


def _training_rows(name: str) -> int:
    if (known := known_as(name)) in KNOWN:
        return KNOWN[known].splits.get("train", Content(0)).rows
    file = (folder := folder_of(name)) and file_in(folder, "train")
    return content_of(file).rows if file else 0
