"""A chapter's search for learning rates, as a table."""

from pathlib import Path

from sumbook.display.names import name_of
from sumbook.display.tables.table import Cell, Cite, Strong, Table
from sumbook.experiments.campaign import rate_search
from sumbook.experiments.records.rate_trials import read_search
from sumbook.papers import get_paper
from sumbook.papers.claims import Selector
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
        f"{get_paper(chapter).trained_on(search.corpus)}."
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


def _cell(rate: float, tried: rate_search.Losses) -> Cell:
    if rate not in tried:
        return "not run"
    if (loss := tried[rate]) is None:
        return "diverged"
    return Strong(f"{loss:.3f}") if rate == rate_search.good_rates(tried)[0] else f"{loss:.3f}"
