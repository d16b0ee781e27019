"""Run records: writing, reading, grouping, publishing and verifying them. No PyTorch."""
