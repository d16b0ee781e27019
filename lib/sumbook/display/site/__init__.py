"""The book's web site."""

from sumbook.display.site.building import build

__all__ = ["build"]
