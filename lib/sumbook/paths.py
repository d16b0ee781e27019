"""Where the book's files are: beside `lib/` in a checkout, inside the package in a wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
INSTALLED = (PACKAGE / "book").is_dir()  # and then nothing may be written there
BOOK = PACKAGE / "book" if INSTALLED else PACKAGE.parents[1] / "book"
CHAPTERS = BOOK / "chapters"
RESULTS = BOOK / "results"
WEIGHTS = BOOK / "weights"
TOP_LEVEL = PACKAGE / "_top"  # in a wheel: the other files of a checkout that a build reads
