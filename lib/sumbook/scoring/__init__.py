"""From summaries to figures with intervals. Nothing here imports torch."""
