"""The verdicts on the papers' claims, as sentences, tables and plots."""

from sumbook.display.verdicts.claims import claims_table, say

__all__ = ["claims_table", "say"]
