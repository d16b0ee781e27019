"""Whole runs: from a corpus to a saved model and a record."""
