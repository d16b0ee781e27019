"""The values that a run may be given. They live here so that checking them imports no PyTorch."""

SCALES = ("smoke", "cpu", "gpu", "paper")  # smallest first
DEVICES = ("auto", "cpu", "cuda", "mps")
MAX_SEED = 2**32 - 1  # NumPy's limit
DEFAULT_MODEL = "free2026"  # the chapter whose committed model summarizes
ARTICLES_MODEL = "articles"  # that chapter's variant for whole articles, which is committed too
LONGEST_TEXT = 1_000_000  # characters in a line to summarize, or in a review to explain
