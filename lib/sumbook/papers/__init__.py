"""One file per paper: its variants, composed from `nn`, and its recipe at each scale."""

import importlib
import pkgutil
import re
from typing import TYPE_CHECKING

from sumbook.errors import choose

if TYPE_CHECKING:
    from sumbook.papers.paper import Paper


def chapters() -> list[str]:
    """A paper's file is named for its first author and year."""
    return [m.name for m in pkgutil.iter_modules(__path__) if re.fullmatch(r"[a-z]+\d{4}", m.name)]


def get_paper(chapter: str) -> "Paper":
    return importlib.import_module(f"{__name__}.{choose('chapter', chapter, chapters())}").PAPER
