"""How a recipe that was written for Gigaword is fitted to a corpus of another kind."""

from sumbook.settings import Values
from sumbook.text.corpus_kind import CorpusKind

# The most tokens of a text that each scale can afford to read.
SOURCE_WORDS = {"smoke": 100, "cpu": 200, "gpu": 400, "paper": 800}


def for_reading(corpus: CorpusKind, usual: Values, opening: str) -> Values:
    changes: Values = {"preprocessing": corpus.preprocessing}
    if corpus.sentences:
        changes[opening] = corpus.sentences
    if corpus.repeats and usual.get("no_repeat"):
        changes["no_repeat"] = 3
    return changes


def for_lengths(corpus: CorpusKind, usual: Values, scale: str) -> Values:
    """For a corpus whose lengths were measured when it was imported."""
    if not (lengths := corpus.lengths):
        return {}
    fixed = usual.get("min_length") == usual["max_length"] and corpus.genre == "headlines"
    return {
        "max_source_words": min(lengths.text, SOURCE_WORDS[scale]),
        "max_target_words": 2 * lengths.longest,  # which cuts only outliers
        "min_length": lengths.usual if fixed else lengths.shortest,
        "max_length": lengths.usual if fixed else lengths.longest,
    }
