"""Recipes as tables, so that a page cannot drift from the code."""

from collections.abc import Sequence

from sumbook.display.tables.table import Cell, Table
from sumbook.papers import get_paper
from sumbook.settings import Settings


def recipe_table(chapter: str) -> Table:
    """The headline variant's settings, wherever a scale differs from the paper's."""
    paper, scales = get_paper(chapter), ("paper", "gpu", "cpu")
    recipes = {scale: dict(paper.recipe_for(paper.headline, scale)) for scale in scales}
    rows: list[dict[str, Cell]] = [
        {"Setting": name, **{scale: _text(recipes[scale][name]) for scale in scales}}
        for name in recipes["paper"]
        if any(recipes[scale][name] != recipes["paper"][name] for scale in scales)
    ]
    caption = f"Every setting of {paper.headline} that differs between scales."
    return Table(caption, ["Setting", *scales], rows)


def settings_table(
    recipe: type[Settings], beyond: Sequence[type[Settings]] = (), caption: str = ""
) -> Table:
    """What each field means. `beyond` leaves out the fields of other classes."""
    rows: list[dict[str, Cell]] = [
        {"Setting": name, "Meaning": " ".join((field.description or "").replace("`", "").split())}
        for name, field in recipe.model_fields.items()
        if not any(name in other.model_fields for other in beyond)
    ]
    return Table(caption, ["Setting", "Meaning"], rows, wrap={"Meaning": 16})


def _text(value: object) -> str:
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    return f"{value:,}" if isinstance(value, int) else str(value)
