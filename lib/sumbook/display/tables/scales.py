"""What has run at each scale, and what the rest would cost."""

from sumbook.choices import SCALES
from sumbook.display.names import name_of
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.across import main_models, scored, summarizer_runs
from sumbook.display.tables.score_rows import INTERVALS
from sumbook.display.tables.table import Cell, Cite, Table
from sumbook.experiments.campaign.costs import Costs
from sumbook.experiments.campaign.planned import Published
from sumbook.experiments.campaign.wanted import wanted


def scales_table(records: Records = None) -> Table:
    """The main models at each scale."""
    records = published_unless(records)
    settings = [summarizer_runs(records, scale) for scale in SCALES[1:]]
    rows: list[dict[str, Cell]] = []
    for selector in main_models():
        row: dict[str, Cell] = {"System": name_of(selector)}
        for at in settings:
            system = scored(at, selector)
            row[at.scale] = system.score("test", "rouge1") if system else "not run"
        rows.append(row)
    corpora = "; ".join(f"{at.scale}, {at.paper.trained_on(at.corpus)}" for at in settings)
    caption = f"ROUGE-1 on the Gigaword test set. Trained on: {corpora}."
    wrap = dict.fromkeys(["System", *SCALES[1:]], 6)
    cite = Cite.of((scored(at, s) for at in settings for s in main_models()), "test")
    return Table(caption, ["System", *SCALES[1:]], rows, [INTERVALS], wrap, cite=cite)


def remaining_table(records: Records = None) -> Table:
    """What `sumbook campaign` has still to do at each scale."""
    records = published_unless(records)
    costs, have = Costs(records), Published(records)
    rows: list[dict[str, Cell]] = []
    for scale in SCALES[1:]:
        plan = [planned for planned in wanted(scale) if planned.scale == scale]
        left = [costs.seconds(planned) for planned in plan if not have.current(planned)]
        absent = sum(planned.name not in have.records for planned in plan)
        rows.append(
            {
                "Scale": scale,
                "Done": str(len(plan) - len(left)),
                "Outdated": str(len(left) - absent),
                "Not run": str(absent),
                "Work left": _about(left) if left else None,
                "Command": f"sumbook campaign --scale {scale}",
            }
        )
    caption = "The records that each scale should have, and the time for the rest, one by one."
    notes = [
        "An outdated record was made with an earlier recipe. The book shows it until it is "
        "replaced. Denil's records serve every scale, and are counted under paper.",
        costs.method,
    ]
    return Table(caption, list(rows[0]), rows, notes, {"Command": 9})


def _about(times: list[float | None]) -> str:
    if not (seconds := sum(filter(None, times))):
        return "never timed"
    units = {"min": 60, "h": 3600, "days": 86400}
    unit = "min" if seconds < 3000 else "h" if seconds < 3 * 86400 else "days"
    about = f"about {float(f'{seconds / units[unit]:.2g}'):,g} {unit}"
    return f"{about}, and {times.count(None)} never timed" if None in times else about
