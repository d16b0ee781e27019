"""The book's web site."""

from sumbook.site.building import build

__all__ = ["build"]
