"""The searches for learning rates and initial scales, as tables."""

from pathlib import Path

from sumbook.display.names import name_of
from sumbook.display.tables.table import Cell, Cite, Strong, Table
from sumbook.experiments.campaign import tuning
from sumbook.experiments.replication import all_replications, get_replication
from sumbook.experiments.replication.claims import Selector
from sumbook.paths import RESULTS


def tuning_table(chapter: str, scale: str = "cpu", root: Path = RESULTS) -> Table:
    searches = tuning.rate_searches(chapter, scale, root)
    command = f"“sumbook campaign --tune --scale {scale} --chapter {chapter}”"
    if not any(search.losses() for search in searches):
        caption = "The search that gives each variant the same three learning rates is not run"
        return Table(f"{caption} for these recipes. The command is {command}.", [], [])

    in_a_final = sorted({rate for search in searches for rate in search.finalists()})
    rows: list[dict[str, Cell]] = []
    for search in searches:
        variant, pair = search.variant, search.finalists()
        short, whole = search.losses(), search.losses(whole=True)
        rows.append(
            {"Variant": name_of(Selector(chapter=chapter, variant=variant.variant), chapter)}
            | {f"Short, {rate[0]:g}": _cell(rate, short) for rate in search.candidates}
            | {f"Whole, {r[0]:g}": _cell(r, whole) if r in pair else "–" for r in in_a_final}
            | {"In the recipe": f"{variant.recipe.learning_rate:g}"}
        )

    caption = (
        "Validation loss in nats (lower is better) at each learning rate, with one seed, on "
        f"{get_replication(chapter).trained_on(searches[0].stored.corpus)}."
    )
    notes = [
        f"A short run has about 1/{tuning.SHORTER} of the training. If another rate beats the "
        "middle one there, whole runs decide between the two. Losses within "
        f"{tuning.CLOSE} are a tie, and a recipe may have either rate."
    ]
    finals = [(s.variant.variant, pair, s.choice()) for s in searches if (pair := s.finalists())]
    if misled := [name for name, pair, good in finals if good == pair[:1]]:
        notes.append(f"The short runs alone would have chosen wrongly for {', '.join(misled)}.")
    if at_an_end := [name for name, pair, good in finals if good == pair[1:]]:
        notes.append(f"A rate beyond those tried may be better still for {', '.join(at_an_end)}.")
    if any(search.choice() is None for search in searches):
        notes.append(f"The command for the rest is {command}.")
    return Table(caption, list(rows[0]), rows, notes, {"Variant": 11}, cite=Cite([chapter]))


def grid_table(root: Path = RESULTS) -> Table:
    """The second arm's search, for every network of every chapter."""
    rows: list[dict[str, Cell]] = []
    for paper in all_replications():
        for search in tuning.grid_searches(paper.chapter, "cpu", root):
            name = name_of(Selector(chapter=paper.chapter, variant=search.variant.variant))
            cells = {f"{c[0]:g}, {c[1]:g}": _cell(c, search.losses()) for c in search.candidates}
            rows.append({"Variant": name, **cells})
    caption = (
        f"Validation loss in nats (lower is better) after {tuning.GRID_EXAMPLES:,} examples of "
        "highlights, with one seed. A column is a learning rate and the embeddings' initial scale."
    )
    notes = ["The recipe takes the best of a row. The command is “sumbook campaign --tune”."]
    return Table(caption, list(rows[0]), rows, notes, {"Variant": 11})


def _cell(candidate: tuning.Candidate, tried: tuning.Losses) -> Cell:
    if (loss := tried.get(candidate)) is None:
        return "diverged" if candidate in tried else "not run"
    is_best = loss == min(other for other in tried.values() if other is not None)
    return Strong(f"{loss:.3f}") if is_best else f"{loss:.3f}"
