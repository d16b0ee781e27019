"""Corpora on disk, and batches of them in memory."""
