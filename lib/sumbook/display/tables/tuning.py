"""The searches for learning rates and initial scales, as tables."""

from pathlib import Path

from sumbook.display.names import name_of
from sumbook.display.tables.table import Cell, Cite, Strong, Table
from sumbook.experiments.campaign import grid_search, rate_search
from sumbook.experiments.records.rate_trials import read_search
from sumbook.experiments.replication import all_replications, get_replication
from sumbook.experiments.replication.claims import Selector
from sumbook.paths import RESULTS


def tuning_table(chapter: str, scale: str = "cpu", root: Path = RESULTS) -> Table:
    variants = rate_search.variants(chapter, scale)
    command = f"“sumbook campaign --tune --scale {scale} --chapter {chapter}”"
    search = read_search(chapter, variants[0].scale, root)
    if search is None or not any(rate_search.losses(variant, root) for variant in variants):
        caption = "The search that gives each variant the same three learning rates is not run"
        return Table(f"{caption} for these recipes. The command is {command}.", [], [])

    finalists = [rate_search.finalists(variant, root) for variant in variants]
    in_a_final = sorted({rate for pair in finalists for rate in pair})
    rows: list[dict[str, Cell]] = []
    for variant, pair in zip(variants, finalists):
        short, whole = (
            rate_search.losses(variant, root),
            rate_search.losses(variant, root, whole=True),
        )
        rows.append(
            {"Variant": name_of(Selector(chapter=chapter, variant=variant.variant), chapter)}
            | {f"Short, {rate:g}": _cell(rate, short) for rate in search.rates}
            | {
                f"Whole, {rate:g}": _cell(rate, whole) if rate in pair else "–"
                for rate in in_a_final
            }
            | {"In the recipe": f"{variant.recipe.learning_rate:g}"}
        )

    caption = (
        "Validation loss in nats (lower is better) at each learning rate, with one seed, on "
        f"{get_replication(chapter).trained_on(search.corpus)}."
    )
    notes = [
        f"A short run has about 1/{rate_search.SHORTER} of the training. If another rate beats the "
        "middle one there, whole runs decide between the two. Losses within "
        f"{rate_search.CLOSE} are a tie, and a recipe may have either rate."
    ]
    choices = [rate_search.choice(variant, root) for variant in variants]
    finals = [
        (v.variant, pair, good) for v, pair, good in zip(variants, finalists, choices) if pair
    ]
    if misled := [name for name, pair, good in finals if good == pair[:1]]:
        notes.append(f"The short runs alone would have chosen wrongly for {', '.join(misled)}.")
    if at_an_end := [name for name, pair, good in finals if good == pair[1:]]:
        notes.append(f"A rate beyond those tried may be better still for {', '.join(at_an_end)}.")
    if None in choices:
        notes.append(f"The command for the rest is {command}.")
    return Table(caption, list(rows[0]), rows, notes, {"Variant": 11}, cite=Cite([chapter]))


def grid_table(root: Path = RESULTS) -> Table:
    """The second arm's search, for every network of every chapter."""
    rows: list[dict[str, Cell]] = []
    for variant in (v for p in all_replications() for v in grid_search.variants(p.chapter, "cpu")):
        tried, best = grid_search.losses(variant, root), grid_search.choice(variant, root)
        name = name_of(Selector(chapter=variant.chapter, variant=variant.variant))
        row: dict[str, Cell] = {"Variant": name}
        for start in grid_search.STARTS:
            heading = f"{start.learning_rate:g}, {start.embedding_scale:g}"
            row[heading] = _loss(tried[start], start == best) if start in tried else "not run"
        rows.append(row)
    caption = (
        f"Validation loss in nats (lower is better) after {grid_search.EXAMPLES:,} examples of "
        "highlights, with one seed. A column is a learning rate and the embeddings' initial scale."
    )
    notes = ["The recipe takes the best of a row. The command is “sumbook campaign --tune”."]
    return Table(caption, list(rows[0]), rows, notes, {"Variant": 11})


def _loss(loss: float | None, is_best: bool) -> Cell:
    if loss is None:
        return "diverged"
    return Strong(f"{loss:.3f}") if is_best else f"{loss:.3f}"


def _cell(rate: float, tried: rate_search.Losses) -> Cell:
    if rate not in tried:
        return "not run"
    return _loss(tried[rate], [rate] == rate_search.good_rates(tried)[:1])
