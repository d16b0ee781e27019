"""The verdicts on the papers' claims, as cards, tables and sentences."""

from sumbook.display.verdicts.claims import claims_table, say

__all__ = ["claims_table", "say"]
