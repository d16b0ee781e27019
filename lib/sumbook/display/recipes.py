"""Recipes as tables, so that a page cannot drift from the code."""

from sumbook.papers import get_paper
from sumbook.papers.paper import Recipe
from sumbook.results.formats import Cell, Table


def recipe_table(chapter: str) -> Table:
    """The headline variant's settings, wherever a scale differs from the paper's."""
    paper, scales = get_paper(chapter), ("paper", "gpu", "cpu")
    recipes = {scale: paper.recipe_for(paper.headline, scale).model_dump() for scale in scales}
    rows: list[dict[str, Cell]] = [
        {"Setting": name, **{scale: _text(recipes[scale][name]) for scale in scales}}
        for name in recipes["paper"]
        if any(recipes[scale][name] != recipes["paper"][name] for scale in scales)
    ]
    caption = f"Every setting of {paper.headline} that differs between scales."
    return Table(caption, ["Setting", *scales], rows)


def settings_table(recipe: type[Recipe], beyond: type | None = None) -> Table:
    """What each field means. `beyond` leaves out the fields of a base class."""
    rows: list[dict[str, Cell]] = [
        {"Setting": name, "Meaning": " ".join((field.description or "").replace("`", "").split())}
        for name, field in recipe.model_fields.items()
        if name not in getattr(beyond, "model_fields", ())
    ]
    return Table("", ["Setting", "Meaning"], rows, prose=("Meaning",))


def _text(value: object) -> str:
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    return f"{value:,}" if isinstance(value, int) else str(value)
