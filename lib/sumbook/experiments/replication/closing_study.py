"""What the book measures across chapters: the baselines to beat, length and faithfulness."""

from sumbook.experiments.replication.claims import Selector
from sumbook.settings import Values

MODELS = [
    Selector(chapter="rush2015", variant="abs"),
    Selector(chapter="chopra2016", variant="ras-elman"),
    Selector(chapter="nallapati2016", variant="words-lvt2k-ptr"),
    Selector(chapter="lopyrev2015", variant="simple"),
    Selector(chapter="free2026", variant="two-stage"),
]
LENGTHS = (6, 8, 10, 12, 14)
MATCHED_LENGTH = 8  # the nearest to the mean of Gigaword's validation headlines
JUDGED: Values = {"judged_rows": 500}
REFERENCE = Selector(chapter="free2026", variant="reference", recipe=JUDGED)

# For each test set, the baseline with no training that has the best ROUGE-1 on validation rows.
# DUC has none, but its limit of 75 bytes makes PREFIX of any longer lead.
HARDEST = {
    "gigaword-35k": Selector(chapter="free2026", variant="lead-16"),
    "highlights": Selector(chapter="free2026", variant="whole-source"),
    "reuters21578": Selector(chapter="free2026", variant="lead-12"),
    "duc2004": Selector(chapter="rush2015", variant="prefix"),
    "cnndm-ptb": Selector(chapter="nallapati2016", variant="three-sentences"),
}
# Where each further word copied raises F1, a model is also set beside the lead of its own length.
REWARDS_COPYING = "highlights"
OWN_LENGTHS = (11, 12, 13, 16)


def at_length(words: int) -> Values:
    """One search for every model, with one list of frequent words, for exactly this many words."""
    search = {"beam": 10, "frequent_words": 1000, "score_end": True, "consensus": 0}
    return search | {"min_length": words, "max_length": words}


def copier(kind: str, words: int) -> Selector:
    """The `lead` or the `oracle` of this many words."""
    return Selector(chapter="free2026", variant=f"{kind}-{words}")


def is_for_this_alone(variant: str, changes: Values) -> bool:
    """Whether a run with these overrides and decoding settings would mislead in a ranking: it saw
    the reference, had its length forced, or repeats another run for the judge."""
    has_seen_reference = variant == REFERENCE.variant or variant.startswith("oracle-")
    is_forced = changes.get("min_length") in LENGTHS and "max_length" in changes
    return has_seen_reference or is_forced or "judged_rows" in changes
