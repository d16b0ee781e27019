"""Run records, the papers' published figures and claims, and the verdicts that follow."""
