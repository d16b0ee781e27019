"""The verdicts on the papers' claims, as sentences, tables and plots."""

from sumbook.display.verdicts.claims import claims_table
from sumbook.display.verdicts.sentences import claims_sentence, say

__all__ = ["claims_sentence", "claims_table", "say"]
