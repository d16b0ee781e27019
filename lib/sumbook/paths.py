"""Where the book's files are: beside `lib/` in a checkout, inside the package in a wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
BOOK = PACKAGE / "book" if (PACKAGE / "book").is_dir() else PACKAGE.parents[1] / "book"
CHAPTERS = BOOK / "chapters"
RESULTS = BOOK / "results"
WEIGHTS = BOOK / "weights"
