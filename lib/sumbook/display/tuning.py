"""A chapter's search for learning rates, as a table."""

from pathlib import Path

from sumbook.campaign import tuning
from sumbook.paths import RESULTS
from sumbook.results.formats import Cell, Strong, Table
from sumbook.results.paper import load_paper
from sumbook.results.tuning import read_search


def tuning_table(chapter: str, scale: str = "cpu", root: Path = RESULTS) -> Table:
    variants = tuning.variants(chapter, scale)
    command = f"“sumbook campaign --tune --scale {scale} --chapter {chapter}”"
    search = read_search(chapter, variants[0].scale, root)
    losses = [tuning.losses(variant, root) for variant in variants]
    if search is None or not any(losses):
        caption = "The search that gives each variant the same three learning rates is not run"
        return Table(f"{caption} for these recipes. The command is {command}.", [], [])

    rows: list[dict[str, Cell]] = []
    at_an_end = []
    for variant, tried in zip(variants, losses):
        best = min((loss for loss in tried.values() if loss is not None), default=None)
        row: dict[str, Cell] = {"Variant": variant.variant}
        for rate in search.rates:
            text = "not run" if rate not in tried else "diverged"
            if (loss := tried.get(rate)) is not None:
                text = f"{loss:.3f}"
            row[f"Rate {rate:g}"] = Strong(text) if loss is not None and loss == best else text
        rows.append(row | {"In the recipe": f"{variant.recipe.learning_rate:g}"})
        if tuning.is_open_ended(tried, search.rates):
            at_an_end.append(variant.variant)

    caption = (
        f"Validation loss in nats after about 1/{tuning.SHORTER} of the training, with one seed, "
        f"on {load_paper(chapter).trained_on(search.corpus)}."
    )
    notes = [
        f"A recipe takes a rate whose loss is within {tuning.CLOSE} of the best in its row, once "
        "the search is complete. Short runs tend to favour high rates."
    ]
    if at_an_end:
        notes.append(
            f"A rate beyond those tried may be better still for: {', '.join(at_an_end)}. "
            "The search is not widened, so that every variant has the same three trials."
        )
    if any(len(tried) < len(search.rates) for tried in losses):
        notes.append(f"The command for the rest is {command}.")
    return Table(caption, list(rows[0]), rows, notes)
