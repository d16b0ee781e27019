"""Two files a paper. NAME.py builds its models; NAME.toml holds its recipes, figures and claims."""

from functools import cache
from pathlib import Path

from sumbook.errors import choose
from sumbook.papers.paper import Paper

FOLDER = Path(__file__).parent


def chapters() -> list[str]:
    """A paper's files are named for its first author and year."""
    return sorted(file.stem for file in FOLDER.glob("*[0-9][0-9][0-9][0-9].toml"))


def paper_text(chapter: str) -> str:
    file = FOLDER / f"{choose('chapter', chapter, chapters())}.toml"
    return file.read_text(encoding="utf-8")


@cache
def get_paper(chapter: str) -> Paper:
    return Paper.parse(chapter, paper_text(chapter))


def all_papers() -> list[Paper]:
    """In the book's order."""
    return sorted(map(get_paper, chapters()), key=lambda paper: paper.order)
